"""The classic tasks in which every case is given, and all must be got right."""

from typing import Annotated

import numpy as np
from evorun.problems.learning.base import PicturedTask
from pydantic import Field, field_validator

from evorun.compiled import Array
from evorun.learning.columns import plain_columns
from evorun.learning.examples import Rows
from evorun.learning.task import Data
from evorun.settings import Count

MAX_BITS_IN_FULL = 20
SAMPLED_CASES = 2**17
ADDRESS_BITS = {count + 2**count: count for count in range(1, 7)}


def _cases(bits: int) -> Array:
    cases = np.empty((2**bits, bits), np.uint8)
    for bit in range(bits):
        cases[:, bit] = (np.arange(2**bits) >> (bits - 1 - bit)) & 1
    return cases


def _data(names: list[str], train: Rows, test: Rows | None = None, logical: bool = True) -> Data:
    columns = plain_columns(names, "label", classes=["0", "1"], logical=logical)
    return Data(columns, train, train[:0], test or train[:0])


class Puzzle(PicturedTask):
    """A classification benchmark on which an error of 0 can be reached."""

    @property
    def best_possible(self) -> float:
        return 0.0


class Parity(Puzzle):
    """The even or odd parity of a number of bits."""

    bits: Annotated[Count, Field(le=MAX_BITS_IN_FULL)]
    even: bool

    usual_functions = "and or nand nor"
    usual_defined_functions = 2

    def load(self) -> Data:
        cases = _cases(self.bits)
        labels = (cases.sum(axis=1) + self.even) % 2
        return _data([f"d{bit}" for bit in range(self.bits)], Rows(cases, labels.astype(float)))


class Multiplexer(Puzzle):
    """The Boolean multiplexer: the output is the data bit that the address bits select."""

    bits: Count

    usual_functions = "and or not if"

    @field_validator("bits")
    @classmethod
    def _has_whole_addresses(cls, bits: int) -> int:
        if bits not in ADDRESS_BITS:
            raise ValueError(f"should be one of {', '.join(map(str, ADDRESS_BITS))}")
        return bits

    def _rows(self, cases: Array) -> Rows:
        count = ADDRESS_BITS[self.bits]
        addresses = cases[:, :count] @ 2 ** np.arange(count)[::-1]
        return Rows(cases, cases[np.arange(len(cases)), count + addresses].astype(float))

    def load(self) -> Data:
        count = ADDRESS_BITS[self.bits]
        names = [*(f"a{bit}" for bit in range(count)), *(f"d{bit}" for bit in range(2**count))]
        if self.bits <= MAX_BITS_IN_FULL:
            return _data(names, self._rows(_cases(self.bits)))
        samples = np.random.default_rng(0).integers(0, 2, (2, SAMPLED_CASES, self.bits), np.uint8)
        return _data(names, self._rows(samples[0]), self._rows(samples[1]))


class TwoSpiral(Puzzle):
    """Wieland's 194 points (Lang and Witbrock 1988)."""

    def load(self) -> Data:
        steps = np.arange(97)
        angles, radii = steps * np.pi / 16, 6.5 * (104 - steps) / 104
        arm = np.c_[radii * np.sin(angles), radii * np.cos(angles)]
        points = np.stack([arm, -arm], axis=1).reshape(-1, 2)
        # As published. It also leaves no trace of rounding by which the arms could be told apart.
        rows = Rows(points.round(5) + 0.0, np.tile([1.0, 0.0], 97))
        return _data(["x", "y"], rows, logical=False)
