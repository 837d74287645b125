"""Evolutionary programming: classical (Fogel 1992), or fast with Cauchy steps (Yao et al. 1999)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evorun.algorithms.numeric.self_adaptation import (
    AdaptiveState,
    SelfAdaptive,
    adapt_child_steps,
    admit_in_order,
    fill_pool,
)
from evorun.compiled import Array, Scratch, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, Task
from evorun.engine.ordering import rank_keys
from evorun.engine.population import Population, copy_genes, is_better
from evorun.engine.random import Stream, below, fill_cauchy, fill_normal
from evorun.settings import Count


class EPState(AdaptiveState):
    """Self-adaptive members, with the settings of their mutation and tournament."""

    cauchy: bool
    opponents: int
    losses: Scratch[Array]


class EvolutionaryProgramming(SelfAdaptive):
    """One mutated offspring for each parent, and survival by a stochastic tournament."""

    mutation: Literal["gaussian", "cauchy"]
    opponents: Annotated[Count, Field(le=10_000)]

    def init(self, task: Task) -> EPState:
        return EPState.extending(
            self.adaptive_state(task, step_per_gene=True),
            cauchy=self.mutation == "cauchy",
            opponents=self.opponents,
            losses=np.zeros(2 * self.population, np.int64),
        )

    @staticmethod
    @kernel
    def ask(state: EPState) -> None:
        """A child moves by its parent's steps, and only then has its own steps changed."""
        parents, noise = state.population, state.noise
        if parents.size == 0:
            return
        if state.cauchy:
            fill_cauchy(state.rng, noise.reshape(-1))
        else:
            fill_normal(state.rng, noise.reshape(-1))
        for child in range(parents.size):
            point, parent = state.batch.genomes[child], parents.genomes[child]
            for gene in range(len(point)):
                point[gene] = parent[gene] + state.steps[child, gene] * noise[child, gene]
            repair_point(state.box, point, parent)
            copy_genes(state.steps[child], state.child_steps[child])
        adapt_child_steps(state)

    @staticmethod
    @kernel
    def tell(state: EPState) -> int:
        fill_pool(state, True)
        losses = state.losses[: state.pool.size]
        hold_tournament(state.rng, state.pool, state.opponents, losses)
        ranked = np.empty(len(losses), np.int64)
        rank_keys(losses, ranked)
        copy_genes(ranked, state.order)
        admit_in_order(state)
        return GENERATION_END


@kernel
def hold_tournament(rng: Stream, pool: Population, opponents: int, losses: Array) -> None:
    for member in range(pool.size):
        lost = 0
        for _ in range(opponents):
            lost += is_better(pool, below(rng, pool.size), pool, member)
        losses[member] = lost
