"""Differential evolution (Storn and Price 1997), in the variants DE/x/y/bin and DE/x/y/exp.

Each member in turn is the target. Mutation adds scaled differences of other members to a base
vector, crossover mixes that mutant with the target, and selection keeps the result if no worse.
"""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.algorithms.numeric.de_steps import (
    add_difference,
    add_two_differences,
    binomial_crossover,
    exponential_crossover,
    pick_distinct,
)
from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, Task
from evorun.engine.population import best_member, keep_improvements
from evorun.engine.random import BernoulliMask
from evorun.settings import Positive, Probability


class DifferentialMutation(Struct):
    """What a strategy works on: the members x, the donors' indices r, F, and the mutant v."""

    members: Array
    donors: Array
    weight: float
    mutant: Array


@kernel
def rand_1(m: DifferentialMutation, target: int, best: int) -> None:
    """v = x_r1 + F (x_r2 - x_r3)."""
    x, r = m.members, m.donors
    add_difference(m.mutant, x[r[0]], m.weight, x[r[1]], x[r[2]])


@kernel
def rand_2(m: DifferentialMutation, target: int, best: int) -> None:
    """v = x_r1 + F (x_r2 - x_r3) + F (x_r4 - x_r5)."""
    x, r = m.members, m.donors
    add_two_differences(m.mutant, x[r[0]], m.weight, x[r[1]], x[r[2]], x[r[3]], x[r[4]])


@kernel
def best_1(m: DifferentialMutation, target: int, best: int) -> None:
    """v = x_best + F (x_r1 - x_r2)."""
    x, r = m.members, m.donors
    add_difference(m.mutant, x[best], m.weight, x[r[0]], x[r[1]])


@kernel
def best_2(m: DifferentialMutation, target: int, best: int) -> None:
    """v = x_best + F (x_r1 - x_r2) + F (x_r3 - x_r4)."""
    x, r = m.members, m.donors
    add_two_differences(m.mutant, x[best], m.weight, x[r[0]], x[r[1]], x[r[2]], x[r[3]])


@kernel
def current_to_best_1(m: DifferentialMutation, target: int, best: int) -> None:
    """v = x_i + F (x_best - x_i) + F (x_r1 - x_r2)."""
    x, r = m.members, m.donors
    add_two_differences(m.mutant, x[target], m.weight, x[best], x[target], x[r[0]], x[r[1]])


@kernel
def rand_to_best_1(m: DifferentialMutation, target: int, best: int) -> None:
    """v = x_r1 + F (x_best - x_r1) + F (x_r2 - x_r3)."""
    x, r = m.members, m.donors
    add_two_differences(m.mutant, x[r[0]], m.weight, x[best], x[r[0]], x[r[1]], x[r[2]])


class Strategy(NamedTuple):
    """A rule for the mutant, and how many random donors it takes."""

    mutate: Callable[..., None]
    donors: int


STRATEGIES = {
    "rand/1": Strategy(rand_1, donors=3),
    "rand/2": Strategy(rand_2, donors=5),
    "best/1": Strategy(best_1, donors=2),
    "best/2": Strategy(best_2, donors=4),
    "current-to-best/1": Strategy(current_to_best_1, donors=2),
    "rand-to-best/1": Strategy(rand_to_best_1, donors=3),
}


class DEState(BoxState):
    """The population holds the targets, and the batch their trial vectors."""

    # The indices from which donors are drawn, in the order that the last draw left them.
    others: Array
    mutation: DifferentialMutation
    # (target, best): fill in the mutant, by the chosen strategy.
    mutate: Routine
    binomial: bool
    crossover_rate: float
    crossover_mask: BernoulliMask


class DifferentialEvolution(PopulationMethod):
    """Differential evolution with a fixed scale factor F (`weight`) and crossover rate CR."""

    strategy: Literal["rand/1", "rand/2", "best/1", "best/2", "current-to-best/1", "rand-to-best/1"]
    crossover: Literal["binomial", "exponential"]
    weight: Annotated[Positive, Field(le=2)]
    crossover_rate: Probability

    @model_validator(mode="after")
    def _have_enough_donors(self) -> Self:
        if self.population < (least := STRATEGIES[self.strategy].donors + 1):
            raise ValueError(f"algorithm.population must be at least {least} for {self.strategy}")
        return self

    def init(self, task: Task) -> DEState:
        base, strategy = self.box_state(task), STRATEGIES[self.strategy]
        mutation = DifferentialMutation(
            members=base.population.genomes,
            # Unsigned, which spares each use the test for a negative index.
            donors=np.zeros(strategy.donors, np.uint64),
            weight=self.weight,
            mutant=task.space.row(),
        )
        return DEState.extending(
            base,
            others=np.arange(self.population - 1),
            mutation=mutation,
            mutate=Routine(strategy.mutate, mutation).link(0, 0),
            binomial=self.crossover == "binomial",
            crossover_rate=self.crossover_rate,
            crossover_mask=BernoulliMask(),
        )

    @staticmethod
    @kernel
    def ask(state: DEState) -> None:
        rng, rate, mutant = state.rng, state.crossover_rate, state.mutation.mutant
        best = best_member(state.population)
        for member in range(state.population.size):
            target, trial = state.population.genomes[member], state.batch.genomes[member]
            pick_distinct(rng, state.others, member, state.mutation.donors)
            state.mutate(member, best)
            if state.binomial:
                binomial_crossover(rng, state.crossover_mask, rate, target, mutant, trial)
            else:
                exponential_crossover(rng, rate, target, mutant, trial)
            repair_point(state.box, trial, target)

    @staticmethod
    @kernel
    def tell(state: DEState) -> int:
        """Selection: each trial replaces its target, unless it is worse."""
        keep_improvements(state.batch, state.population)
        return GENERATION_END
