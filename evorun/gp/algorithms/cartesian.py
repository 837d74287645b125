"""The (1+λ) strategy of Cartesian GP (Miller and Thomson 2000).

A child that ties with its parent replaces it, so the inactive genes drift.
"""

from typing import Self

import numpy as np

from evorun.compiled import Routine, kernel
from evorun.engine.interfaces import (
    GENERATION_END,
    MID_GENERATION,
    Algorithm,
    AlgorithmState,
    Space,
    Task,
)
from evorun.engine.population import best_member, copy_genes, copy_member, draw_members, is_better
from evorun.gp.genomes.forms import Form
from evorun.operators.roles import Mutation
from evorun.settings import Count, PopulationSize, Whole

LEAST_GAIN = 0.02


class CartesianState(AlgorithmState):
    """The one parent, its mutation, and how long the search has been stagnant."""

    mutate: Routine
    rate: float
    sample: Routine
    block: int
    restart_after: int
    steps: int = 0
    record: float = np.inf
    stagnant_evaluations: int = 0


class CartesianGP(Algorithm):
    """Cartesian genetic programming (CGP), by a (1+λ) strategy with restarts."""

    children: PopulationSize
    steps_per_generation: Count
    restart_after: Whole | None

    def fitted_to(self, space: Space) -> Self:
        # Boolean circuits cross long plateaus, while a stagnant formula has the wrong shape.
        packed = isinstance(space, Form) and space.programs.vocabulary.packed
        return self.with_defaults(restart_after=300_000 if packed else 10_000)

    @property
    def generation_size(self) -> int:
        return self.children * self.steps_per_generation

    @property
    def starting_size(self) -> int:
        return self.children

    @property
    def genomes_held(self) -> int:
        return self.children

    @property
    def members(self) -> int:
        return 1

    def init(self, task: Task) -> CartesianState:
        mutation: Mutation = task.operators["mutation"]
        return CartesianState(
            rng=task.rng,
            batch=task.starting_batch(self.children),
            population=task.population(1),
            mutate=mutation.routine(task.space).link(task.rng, task.space.row(), 0.0),
            rate=mutation.rate or 0.0,
            sample=task.sampler(),
            block=self.steps_per_generation,
            restart_after=self.restart_after or 0,
        )

    @staticmethod
    @kernel
    def ask(state: CartesianState) -> None:
        if 0 < state.restart_after <= state.stagnant_evaluations:
            draw_members(state.sample, state.rng, state.batch, 0)
            state.population.violations[0], state.record, state.stagnant_evaluations = (
                np.inf,
                np.inf,
                0,
            )
        elif state.population.size:
            for child in range(state.batch.size):
                copy_genes(state.population.genomes[0], state.batch.genomes[child])
                state.mutate(state.rng, state.batch.genomes[child], state.rate)

    @staticmethod
    @kernel
    def tell(state: CartesianState) -> int:
        batch, parent, best = state.batch, state.population, best_member(state.batch)
        state.stagnant_evaluations += batch.size
        if batch.costs[best, 0] < state.record - LEAST_GAIN * abs(batch.costs[best, 0]):
            state.record, state.stagnant_evaluations = batch.costs[best, 0], 0
        if not is_better(parent, 0, batch, best):
            copy_member(batch, best, parent, 0)
        parent.size, state.steps = 1, state.steps + 1
        return MID_GENERATION if state.steps % state.block else GENERATION_END
