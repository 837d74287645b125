"""Evolutionary programming of finite-state machines (Fogel, Owens and Walsh 1966).

Each parent has one mutated child, and the half of them all that lose the fewest bouts live on.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import PopulationMethod
from evorun.algorithms.numeric.ep import hold_tournament
from evorun.compiled import Array, Routine, Scratch, kernel
from evorun.engine.interfaces import GENERATION_END, AlgorithmState, Task
from evorun.engine.population import (
    Population,
    copy_genes,
    copy_member,
    copy_population,
    rank_members,
)
from evorun.operators.roles import Mutation
from evorun.settings import Count


class MachineState(AlgorithmState):
    """The parents, and the buffers for their tournament with the offspring."""

    mutate: Routine
    rate: float
    opponents: int
    pool: Scratch[Population]
    # Its violations are the bouts lost, so that they rank first.
    standings: Scratch[Population]
    losses: Scratch[Array]
    survivors: Scratch[Array]


class MachineEP(PopulationMethod):
    """Evolutionary programming of finite-state machines."""

    opponents: Annotated[Count, Field(le=10_000)]

    def init(self, task: Task) -> MachineState:
        mutation: Mutation = task.operators["mutation"]
        pool, size = task.population(2 * self.population), self.population
        return MachineState(
            rng=task.rng,
            batch=task.starting_batch(size),
            population=task.population(size),
            mutate=mutation.routine(task.space).link(task.rng, task.space.row(), 0.0),
            rate=mutation.rate or 0.0,
            opponents=self.opponents,
            pool=pool,
            standings=Population(
                genomes=pool.genomes, costs=pool.costs, violations=np.zeros(2 * size), size=2 * size
            ),
            losses=np.zeros(2 * size, np.int64),
            survivors=np.zeros(size, np.int64),
        )

    @staticmethod
    @kernel
    def ask(state: MachineState) -> None:
        for child in range(state.population.size):
            copy_genes(state.population.genomes[child], state.batch.genomes[child])
            state.mutate(state.rng, state.batch.genomes[child], state.rate)

    @staticmethod
    @kernel
    def tell(state: MachineState) -> int:
        parents, pool, size = state.population, state.pool, state.batch.size
        if parents.size == 0:
            copy_population(state.batch, parents)
            return GENERATION_END
        # Children come first, and so win ties.
        for member in range(size):
            copy_member(state.batch, member, pool, member)
            copy_member(parents, member, pool, size + member)
        pool.size = 2 * size
        hold_tournament(state.rng, pool, state.opponents, state.losses)
        copy_genes(state.losses, state.standings.violations)
        rank_members(state.standings, state.survivors, False)
        for place in range(size):
            copy_member(pool, state.survivors[place], parents, place)
        return GENERATION_END
