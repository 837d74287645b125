"""Differential evolution (Storn and Price 1997)."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.compiled import Array, Word, inline, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, Task
from evorun.engine.population import best_member, keep_improvements
from evorun.engine.random import (
    WORD_BITS,
    BernoulliMask,
    Stream,
    below,
    bernoulli_bits,
    exponential,
    has_bit,
    low_bits,
    shuffle_front,
)
from evorun.settings import Positive, Probability

# Every mutant is a + F (b - c) + F (d - e). These say who plays each part; A to E are random.
TARGET, BEST, A, B, C, D, E = range(7)
STRATEGIES = {
    "rand/1": (A, B, C, A, A),
    "rand/2": (A, B, C, D, E),
    "best/1": (BEST, A, B, A, A),
    "best/2": (BEST, A, B, C, D),
    "current-to-best/1": (TARGET, A, B, BEST, TARGET),
    "rand-to-best/1": (A, B, C, BEST, A),
}
Donors = tuple[int, int, int, int, int]


class TrialState(BoxState):
    coins: BernoulliMask


class DEState(TrialState):
    others: Array
    weight: float
    crossover_rate: float
    binomial: bool
    parts: Array
    # The target, the best, and as many others as the strategy needs.
    cast: Array


class DifferentialEvolution(PopulationMethod):
    strategy: Literal["rand/1", "rand/2", "best/1", "best/2", "current-to-best/1", "rand-to-best/1"]
    crossover: Literal["binomial", "exponential"]
    weight: Annotated[Positive, Field(le=2)]
    crossover_rate: Probability

    @model_validator(mode="after")
    def _have_enough_donors(self) -> Self:
        if self.population < (least := max(STRATEGIES[self.strategy])):
            raise ValueError(f"algorithm.population must be at least {least} for {self.strategy}")
        return self

    def init(self, task: Task) -> DEState:
        parts = np.array(STRATEGIES[self.strategy])
        return DEState(
            **self.box_fields(task),
            coins=BernoulliMask(),
            others=np.arange(self.population - 1),
            weight=self.weight,
            crossover_rate=self.crossover_rate,
            binomial=self.crossover == "binomial",
            parts=parts,
            cast=np.zeros(parts.max() + 1, np.int64),
        )

    @staticmethod
    @kernel
    def ask(state: DEState) -> None:
        size, cast, parts = state.population.size, state.cast, state.parts
        cast[BEST] = best_member(state.population)
        for target in range(size):
            cast[TARGET] = target
            pick_others(state.rng, state.others, target, cast[A:])
            donors = cast[parts[0]], cast[parts[1]], cast[parts[2]], cast[parts[3]], cast[parts[4]]
            build_trial(state, target, donors, state.weight, state.crossover_rate, state.binomial)

    @staticmethod
    @kernel
    def tell(state: DEState) -> int:
        keep_improvements(state.batch, state.population)
        return GENERATION_END


@inline
def pick_others(rng: Stream, others: Array, target: int, picks: Array) -> None:
    """Distinct members, none of them the target. `others` holds 0 to size - 2 in any order."""
    shuffle_front(rng, others, len(picks))
    for place in range(len(picks)):
        picks[place] = others[place] + (others[place] >= target)


@inline
def _span_mask(start: int, first: int, stop: int) -> Word:
    """The genes from `first` up to `stop`, in the word that begins at gene `start`."""
    low, high = max(first - start, 0), min(stop - start, WORD_BITS)
    return low_bits(high - low) << Word(low) if low < high else Word(0)


@inline
def build_trial(
    state: TrialState, target: int, donors: Donors, weight: float, rate: float, binomial: bool
) -> None:
    """Cross the target with the mutant, which gives one gene for certain.

    Binomial crossover takes each other gene with probability `rate`. Exponential crossover goes on
    from the certain gene, round the end, for as long as such draws succeed.
    """
    rng, genomes, trial = state.rng, state.population.genomes, state.batch.genomes[target]
    (a, b, c, d, e), length = donors, len(trial)
    first = below(rng, length)
    stop = first + 1
    if not binomial:
        stop += int(min(length - 1.0, exponential(rng) / abs(np.log(rate))))
    for start in range(0, length, WORD_BITS):
        width = min(WORD_BITS, length - start)
        mutated = _span_mask(start, first, stop)
        mutated |= (
            bernoulli_bits(rng, state.coins, rate, width)
            if binomial
            else _span_mask(start, 0, stop - length)
        )
        for place in range(width):
            gene = Word(start + place)
            step = (genomes[b, gene] - genomes[c, gene]) + (genomes[d, gene] - genomes[e, gene])
            mutant, own = genomes[a, gene] + weight * step, genomes[target, gene]
            trial[gene] = mutant if has_bit(mutated, place) else own
    repair_point(state.box, trial, genomes[target])
