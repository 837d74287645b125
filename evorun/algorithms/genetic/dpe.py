"""Dynamic parameter encoding (Schraudolph and Belew 1992): a few bits a gene, and a zoom.

Each gene's bits cover an interval. Once a half of it (lower, middle or upper) has long held most
of the population, the interval shrinks to that half, and each code gains a random last bit.
"""

import dataclasses
from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.algorithms.genetic import replacement
from evorun.algorithms.genetic.breeding import (
    GAState,
    breeding_state,
    choose_parents,
    make_children,
)
from evorun.compiled import Array, State, kernel
from evorun.encodings.bit_codes import read_code, write_code
from evorun.encodings.bits import Bits
from evorun.encodings.reals import reals_of
from evorun.engine.interfaces import GENERATION_END, Task
from evorun.engine.population import best_member, copy_genes, copy_population, copy_score
from evorun.engine.random import below
from evorun.operators.crossover.uniform import Uniform
from evorun.operators.mutation.bit_flip import BitFlip
from evorun.operators.selection.tournament import Tournament
from evorun.settings import Count, Probability

HALVES = 3
NARROWEST_SHARE = 1e-15


class ZoomLog(State):
    """The log row: the zooms so far, over all genes."""

    zooms: int = 0


class ZoomState(BoxState):
    """A genetic algorithm on bits, and the interval that each gene's bits now cover."""

    # Its genomes are the Gray codes.
    breeder: GAState
    bits: int
    lows: Array
    widths: Array
    # By gene and half: the smoothed share of the population that is in it.
    shares: Array
    smoothing: float
    threshold: float
    log: ZoomLog


@kernel
def zoom(state: ZoomState, gene: int) -> None:
    codes = state.breeder.population.genomes.reshape(state.batch.size, -1, state.bits)
    quarter, shares = 2 ** (state.bits - 2), state.shares[gene]
    by_quarter = np.zeros(HALVES + 1)
    for code in codes:
        by_quarter[read_code(code[gene, :2])] += 1
    for half in range(HALVES):
        inside = by_quarter[half] + by_quarter[half + 1]
        shares[half] += state.smoothing * (inside / len(codes) - shares[half])
    half, span = shares.argmax(), state.box.high[gene] - state.box.low[gene]
    if shares[half] > state.threshold and state.widths[gene] > NARROWEST_SHARE * span:
        for code in codes:
            inner = min(max(read_code(code[gene]) - half * quarter, 0), 2 * quarter - 1)
            write_code(code[gene], 2 * inner + below(state.rng, 2))
        state.lows[gene] += half * state.widths[gene] / 4
        state.widths[gene] /= 2
        shares.fill(0.5)
        state.log.zooms += 1


class DynamicEncoding(PopulationMethod):
    """A Gray-coded genetic algorithm whose intervals narrow as the population converges."""

    bits: Annotated[Count, Field(ge=2, le=30)]
    smoothing: Probability
    threshold: Probability

    @property
    def genomes_held(self) -> int:
        return self.population * self.bits

    def init(self, task: Task) -> ZoomState:
        reals, length = reals_of(task.space), task.space.length * self.bits
        operators = {
            "crossover": Uniform(probability=0.9),
            "mutation": BitFlip(rate=min(0.05, 1 / length)),
        }
        coded = dataclasses.replace(
            task, space=Bits(length), operators=operators, initial=np.zeros((0, length))
        )
        select = Tournament(size=3).routine(coded, self.population)
        return ZoomState.extending(
            self.box_state(task),
            breeder=breeding_state(coded, self.population, select, replacement.generational(0)),
            bits=self.bits,
            lows=reals.box.low.copy(),
            widths=reals.ranges,
            shares=np.full((reals.length, HALVES), 0.5),
            smoothing=self.smoothing,
            threshold=self.threshold,
            log=ZoomLog(),
        )

    @staticmethod
    @kernel
    def ask(state: ZoomState) -> None:
        breeder, points, levels = state.breeder, state.batch.genomes, 2**state.bits
        bred, codes = (
            choose_parents(breeder),
            breeder.batch.genomes.reshape(len(points), -1, state.bits),
        )
        if bred:
            make_children(breeder)
            copy_genes(
                breeder.population.genomes[best_member(breeder.population)],
                breeder.batch.genomes[0],
            )
        for member, gene in np.ndindex(points.shape):
            low, step = state.lows[gene], state.widths[gene] / levels
            if bred:
                points[member, gene] = min(
                    low + (read_code(codes[member, gene]) + 0.5) * step, state.box.high[gene]
                )
            else:
                write_code(
                    codes[member, gene], min(levels - 1, int((points[member, gene] - low) / step))
                )

    @staticmethod
    @kernel
    def tell(state: ZoomState) -> int:
        copy_population(state.batch, state.population)
        for member in range(state.batch.size):
            copy_score(state.batch, member, state.breeder.batch, member)
        copy_population(state.breeder.batch, state.breeder.population)
        for gene in range(len(state.lows)):
            zoom(state, gene)
        return GENERATION_END

    def logged(self, state: ZoomState) -> ZoomLog:
        return state.log
