"""Mealy machines: their count of states, their first state, and then for each state and each symbol
read, the next state and the symbol written."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import mismatch_share
from evorun.engine.random import Stream, below

STATES, START, FIRST_STATE = 0, 1, 2
NEXT, WRITTEN = 0, 1
FIRST_STATES = 5


class Symbols(Struct):
    """The size of a machine's alphabet, for compiled code."""

    count: int


@inline
def table_of(genome: Array, symbols: int) -> Array:
    return genome[FIRST_STATE:].reshape(-1, symbols, 2)


@inline
def draw_state(rng: Stream, row: Array, states: int) -> None:
    for symbol in range(len(row)):
        row[symbol, NEXT], row[symbol, WRITTEN] = below(rng, states), below(rng, len(row))


@kernel
def _sample(symbols: Symbols, rng: Stream, genome: Array) -> None:
    table = table_of(genome, symbols.count)
    genome.fill(0)
    genome[STATES] = 1 + below(rng, min(FIRST_STATES, len(table)))
    for state in range(genome[STATES]):
        draw_state(rng, table[state], genome[STATES])


@dataclass(frozen=True, eq=False)
class Machines(Space):
    """The space of Mealy machines up to a given number of states."""

    symbols: int

    kind = "machine"
    dtype = np.int16

    def sampler(self) -> Routine:
        return Routine(_sample, Symbols(count=self.symbols))

    def diversity(self) -> Routine:
        return Routine(mismatch_share, Struct())

    def from_values(self, values: Sequence[float]) -> Array:
        return np.array(values, self.dtype)
