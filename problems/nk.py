"""Kauffman's (1993) NK landscape: each bit's random contribution depends on k others."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from evorun.problems.bit_strings import BitStringProblem
from pydantic import Field, model_validator

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.random import below, fill_uniform, instance_stream
from evorun.settings import Count, Whole

MAX_TABLE_ENTRIES = 2**26


class Landscape(Struct):
    """The tables that define one NK landscape."""

    # For each bit, the positions that its contribution reads, itself first.
    inputs: Array
    contributions: Array


@kernel
def _mean_contribution(landscape: Landscape, bits: Array) -> float:
    total = 0.0
    for bit in range(len(bits)):
        entry = 0
        for place in range(landscape.inputs.shape[1]):
            entry = 2 * entry + bits[landscape.inputs[bit, place]]
        total += landscape.contributions[bit, entry]
    return total / len(bits)


class NKLandscape(BitStringProblem):
    """The mean of random contributions, each of which depends on k + 1 bits."""

    bits: Annotated[Count, Field(le=100_000)]
    k: Annotated[Whole, Field(le=24)]
    neighbours: Literal["adjacent", "random"]
    instance: Whole

    @model_validator(mode="after")
    def _check_k(self) -> Self:
        if self.k >= self.bits:
            raise ValueError(f"problem.k={self.k} must be less than problem.bits={self.bits}")
        if self.bits << (self.k + 1) > MAX_TABLE_ENTRIES:
            raise ValueError(f"problem.k={self.k} needs more than {MAX_TABLE_ENTRIES:,} entries")
        return self

    @cached_property
    def landscape(self) -> Landscape:
        rng = instance_stream(self.instance)
        contributions = np.zeros((self.bits, 2 ** (self.k + 1)))
        fill_uniform(rng, contributions.reshape(-1))
        offsets = np.tile(np.arange(self.k + 1), (self.bits, 1))
        for row in offsets if self.neighbours == "random" else ():
            drawn = {0}
            while len(drawn) < len(row):
                drawn.add(below(rng, self.bits))
            row[:] = sorted(drawn)
        inputs = (np.arange(self.bits)[:, None] + offsets) % self.bits
        return Landscape(inputs=inputs.astype(np.uint32), contributions=contributions)

    def score(self) -> Routine:
        return Routine(_mean_contribution, self.landscape)
