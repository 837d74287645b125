"""OneMax: maximise the number of ones in a bit string."""

import numpy as np
from evorun.problems.bit_strings import BitStringProblem

from evorun.compiled import Array, Routine, Struct, kernel


@kernel
def _count_ones(_: Struct, bits: Array) -> float:
    ones = np.uint32(0)
    for position in range(len(bits)):
        ones = np.uint32(ones + bits[position])
    return float(ones)


class OneMax(BitStringProblem):
    """The number of ones in a bit string."""

    @property
    def best_possible(self) -> float:
        return self.bits

    @property
    def default_evaluations(self) -> int:
        return min(max(10_000, 100 * self.bits), 1_000_000)

    def score(self) -> Routine:
        return Routine(_count_ones, Struct())
