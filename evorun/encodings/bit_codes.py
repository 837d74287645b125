"""Numbers as bit strings, the most significant bit first: plain binary, or Gray's (1953) code.

In Gray's code, neighbouring numbers differ in one bit.
"""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.encodings.bits import Bits
from evorun.encodings.integers import Integers
from evorun.encodings.reals import Box, Boxed
from evorun.engine.interfaces import Encoding, Space
from evorun.settings import Count


class _Code(Struct):
    box: Box
    gray: bool
    whole: bool
    widths: Array
    # How far the value moves when its code grows by 1.
    steps: Array


@inline
def read_code(bits: Array, gray: bool = True) -> int:
    number = 0
    for place in range(len(bits)):
        number = (number << 1) | bits[place]
    for doubling in range(6 * gray):
        number ^= number >> (1 << doubling)
    return number


@inline
def write_code(bits: Array, number: int, gray: bool = True) -> None:
    number ^= (number >> 1) * gray
    for place in range(len(bits)):
        bits[place] = (number >> (len(bits) - 1 - place)) & 1


@kernel
def _decode(code: _Code, bits: Array, point: Array) -> None:
    start = 0
    for gene in range(len(point)):
        number = read_code(bits[start : start + code.widths[gene]], code.gray)
        start += code.widths[gene]
        offset = np.floor(number * code.steps[gene]) if code.whole else number * code.steps[gene]
        point[gene] = min(code.box.low[gene] + offset, code.box.high[gene])


class BinaryCode(Encoding):
    """Numbers in plain binary. A real's codes run evenly from bound to bound.

    A whole number gets the fewest bits that hold its range, and spare codes are spread over it.
    """

    bits: Annotated[Count, Field(le=52)]
    gray: ClassVar[bool] = False

    def _code(self, space: Space) -> _Code:
        assert isinstance(space, Boxed)
        ranges, whole = space.box.high - space.box.low, isinstance(space, Integers)
        widths = np.full(space.length, self.bits)
        if whole:
            widths = np.array([int(span).bit_length() for span in ranges])
        steps = (ranges + 1) / 2**widths if whole else ranges / (2**widths - 1)
        return _Code(box=space.box, gray=self.gray, whole=whole, widths=widths, steps=steps)

    def genome_space(self, space: Space) -> Bits:
        return Bits(int(self._code(space).widths.sum()))

    def decoder(self, space: Space) -> Routine:
        return Routine(_decode, self._code(space))

    def encode(self, space: Space, point: Array) -> Array:
        code = self._code(space)
        exact = (point - code.box.low) / code.steps
        numbers = (np.ceil(exact) if code.whole else np.rint(exact)).astype(np.int64)
        numbers = np.minimum(numbers, 2**code.widths - 1)
        genome = self.genome_space(space).row()
        for bits, number in zip(np.split(genome, code.widths.cumsum()[:-1]), numbers, strict=True):
            write_code(bits, number, self.gray)
        return genome


class GrayCode(BinaryCode):
    """Numbers in the reflected Gray code, with the same widths and steps as plain binary."""

    gray = True
