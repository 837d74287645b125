"""Evolution strategies (Rechenberg 1973; Schwefel 1981; Beyer and Schwefel 2002)."""

import math
from typing import Literal, Self

import numpy as np

from evorun.algorithms.numeric.self_adaptation import (
    AdaptiveState,
    SelfAdaptive,
    adapt_child_steps,
    admit_in_order,
    fill_pool,
    scale_steps,
)
from evorun.compiled import Array, Scratch, inline, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Space, Task
from evorun.engine.population import copy_genes, is_better, rank_members
from evorun.engine.random import below, fill_normal, shuffle_front
from evorun.errors import InputError
from evorun.settings import PopulationSize

# A single offspring makes too small a generation to log.
LONE_CHILD_BLOCK = 100


class ESState(AdaptiveState):
    """Self-adaptive parents and offspring, with the settings of the strategy."""

    children: int
    mixing: int
    plus: bool
    intermediate: bool
    one_fifth: bool
    mates: Array
    centre: Scratch[Array]
    block: int
    batches: int = 0


class EvolutionStrategy(SelfAdaptive):
    """The (μ, λ) and (μ + λ) strategies, with self-adaptation or the one-fifth rule."""

    parents: PopulationSize | None
    mixing: PopulationSize | None
    selection: Literal["comma", "plus"] | None
    recombination: Literal["intermediate", "discrete"]
    step_control: Literal["one_fifth", "one_step", "step_per_gene"] | None

    def fitted_to(self, space: Space) -> Self:
        parents = self.parents or max(1, self.population // 4)
        if (self.mixing or 1) > parents:
            raise InputError(f"algorithm.mixing={self.mixing} is more than the {parents} parents.")
        if self.selection == "comma" and parents >= self.population:
            raise InputError(f"Comma selection needs an algorithm.population above {parents}.")
        return self.with_defaults(
            parents=parents,
            mixing=parents,
            selection="plus" if parents >= self.population else "comma",
            step_control="one_fifth" if parents == self.population == 1 else "one_step",
        )

    @property
    def generation_size(self) -> int:
        return LONE_CHILD_BLOCK if self.population == 1 else self.population

    @property
    def members(self) -> int:
        return self.parents or 1

    @property
    def starting_size(self) -> int:
        return max(self.population, self.members)

    def init(self, task: Task) -> ESState:
        return ESState.extending(
            self.adaptive_state(task, self.step_control == "step_per_gene"),
            children=self.population,
            mixing=self.mixing or 1,
            plus=self.selection == "plus",
            intermediate=self.recombination == "intermediate",
            one_fifth=self.step_control == "one_fifth",
            mates=np.arange(self.members),
            centre=task.space.row(),
            block=self.generation_size // self.population,
        )

    @staticmethod
    @kernel
    def ask(state: ESState) -> None:
        if state.population.size == 0:
            return
        batch, steps = state.batch, state.child_steps
        batch.size = state.children
        all_alike = state.intermediate and state.mixing == state.population.size
        for child in range(batch.size):
            if child and all_alike:
                copy_genes(batch.genomes[0], batch.genomes[child])
                copy_genes(steps[0], steps[child])
            else:
                recombine(state, batch.genomes[child], steps[child])
        if not state.one_fifth:
            adapt_child_steps(state)
        fill_normal(state.rng, state.noise[: batch.size].reshape(-1))
        for child in range(batch.size):
            point = batch.genomes[child]
            copy_genes(point, state.centre)
            for gene in range(len(point)):
                point[gene] += steps[child, gene] * state.noise[child, gene]
            repair_point(state.box, point, state.centre)

    @staticmethod
    @kernel
    def tell(state: ESState) -> int:
        batch, parents = state.batch, state.population
        exponent = 0.0
        if state.one_fifth and parents.size:
            successes = 0
            for child in range(batch.size):
                successes += not is_better(parents, 0, batch, child)
            exponent = (successes / batch.size - 0.2) / math.sqrt(batch.genomes.shape[1] + 1)
        fill_pool(state, state.plus)
        rank_members(state.pool, state.order, False)
        admit_in_order(state)
        for parent in range(parents.size if exponent else 0):
            scale_steps(state, state.steps[parent], exponent)
        state.batches = (state.batches + 1) % state.block
        return MID_GENERATION if state.batches else GENERATION_END


@inline
def recombine(state: ESState, point: Array, steps: Array) -> None:
    """Steps are always averaged. Genes are too, or each is taken from one of the mates."""
    rng, mates, mixing, genomes = state.rng, state.mates, state.mixing, state.population.genomes
    point[:] = 0.0
    steps[:] = 0.0
    shuffle_front(rng, mates, mixing)
    for place in range(mixing):
        mate = mates[place]
        for gene in range(len(point)):
            point[gene] += genomes[mate, gene] / mixing
            steps[gene] += state.steps[mate, gene] / mixing
    for gene in range(0 if state.intermediate else len(point)):
        point[gene] = genomes[mates[below(rng, mixing)], gene]
