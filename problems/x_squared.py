"""Maximise x², for x written in binary: the worked example of Goldberg (1989)."""

from typing import Annotated, Any

from evorun.problems.bit_strings import BitStringProblem
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.settings import Count


@kernel
def _value(bits: Array) -> int:
    x = 0
    for bit in bits:
        x = 2 * x + bit
    return x


@kernel
def _square(_: Struct, bits: Array) -> float:
    return float(_value(bits) ** 2)


class XSquared(BitStringProblem):
    """The square of the number that a bit string spells."""

    # A float holds the square of 26 bits exactly.
    bits: Annotated[Count, Field(le=26)]

    @property
    def default_evaluations(self) -> int:
        return 400 * self.bits

    def score(self) -> Routine:
        return Routine(_square, Struct())

    @property
    def best_possible(self) -> float:
        return float((2**self.bits - 1) ** 2)

    def metrics(self, point: Array) -> dict[str, Any]:
        return {"x": _value(point)}
