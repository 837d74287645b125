"""The genetic algorithm (Holland 1975), with De Jong's (1975) elitism."""

from typing import Self

import numpy as np
from pydantic import model_validator

from evorun.compiled import Array, Routine, inline, kernel
from evorun.encodings.permutations import Permutations
from evorun.engine.interfaces import (
    GENERATION_END,
    NO_PARENT,
    Algorithm,
    AlgorithmState,
    Breeding,
    Space,
    Task,
)
from evorun.engine.population import (
    Population,
    best_member,
    copy_genes,
    copy_member,
    copy_population,
    is_better,
    rank_members,
)
from evorun.engine.random import uniform
from evorun.operators.roles import Crossover, Mutation, Selection
from evorun.settings import PopulationSize, Whole

THEOREM_OPERATORS = {
    "selection": "in proportion to raw fitness",
    "crossover": "one_point",
    "mutation": "bit_flip",
}


class GAState(AlgorithmState):
    select: Routine
    cross: Routine
    mutate: Routine
    family_size: int
    crossover_probability: float
    mutation_rate: float
    # The intermediate population, as indices into the population.
    parents: Array
    elites: Array
    displaced: Array
    sample: Routine
    restart_after: int
    # The best since the last start, and the generations since it last improved.
    record: Population
    idle_generations: int = 0


class GeneticAlgorithm(Algorithm):
    population: PopulationSize
    elites: Whole
    restart_after: Whole | None

    @model_validator(mode="after")
    def _leave_room_for_children(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(
                f"algorithm.elites={self.elites} leaves no room for children: "
                f"algorithm.population must be at least {self.elites + 1}"
            )
        return self

    def fitted_to(self, space: Space) -> Self:
        if self.restart_after is not None:
            return self
        # No single mutation leads out of a converged tour, while bits and reals go on improving.
        patience = 4 * space.length if isinstance(space, Permutations) else 0
        return self.model_copy(update={"restart_after": patience})

    @property
    def generation_size(self) -> int:
        return self.population

    def init(self, task: Task) -> GAState:
        selection: Selection = task.operators["selection"]
        crossover: Crossover = task.operators["crossover"]
        mutation: Mutation = task.operators["mutation"]
        assert mutation.rate is not None
        batch = task.starting_batch(self.population)
        parents = np.zeros(self.population, np.int64)
        return GAState(
            rng=task.rng,
            batch=batch,
            population=task.population(self.population),
            select=selection.routine(task, self.population).link(task.rng, batch, parents),
            cross=crossover.routine(task.space).link(task.rng, batch.genomes),
            mutate=mutation.routine(task.space).link(task.rng, task.space.row(), 0.0),
            family_size=crossover.family_size,
            crossover_probability=crossover.probability,
            mutation_rate=mutation.rate,
            parents=parents,
            elites=np.zeros(self.elites, np.int64),
            displaced=np.zeros(self.elites, np.int64),
            sample=task.space.sampler().link(task.rng, task.space.row()),
            restart_after=self.restart_after or 0,
            record=task.population(1),
        )

    @staticmethod
    @kernel
    def ask(state: GAState) -> None:
        rng, population, children = state.rng, state.population, state.batch.genomes
        if population.size == 0:
            return
        if 0 < state.restart_after <= state.idle_generations:
            _restart(state)
            return
        state.select(rng, population, state.parents)
        for child in range(len(children)):
            copy_genes(population.genomes[state.parents[child]], children[child])
        # Parents too few to make up a last family are only mutated.
        for first in range(0, len(children) - state.family_size + 1, state.family_size):
            if uniform(rng) < state.crossover_probability:
                state.cross(rng, children[first : first + state.family_size])
        for child in range(len(children)):
            state.mutate(rng, children[child], state.mutation_rate)

    @staticmethod
    @kernel
    def tell(state: GAState) -> int:
        population, children = state.population, state.batch
        if population.size > 0:
            rank_members(population, state.elites, False)
            rank_members(children, state.displaced, True)
            for place in range(len(state.elites)):
                copy_member(population, state.elites[place], children, state.displaced[place])
        copy_population(children, population)
        if state.restart_after:
            _watch_progress(state)
        return GENERATION_END

    def breeding(self, task: Task, state: GAState) -> Breeding:
        objections = [
            f"operators/{role} is not {assumed}"
            for role, assumed in THEOREM_OPERATORS.items()
            if not task.operators[role].fits_schema_theorem
        ]
        if self.elites:
            objections.append("elites displace children (algorithm.elites is not 0)")
        return Breeding(state.parents, state.crossover_probability, state.mutation_rate, objections)


@inline
def _watch_progress(state: GAState) -> None:
    best = best_member(state.population)
    state.idle_generations += 1
    if is_better(state.population, best, state.record, 0):
        copy_member(state.population, best, state.record, 0)
        state.idle_generations = 0


@inline
def _restart(state: GAState) -> None:
    for member in range(state.batch.size):
        state.sample(state.rng, state.batch.genomes[member])
    state.parents.fill(NO_PARENT)
    state.population.size = state.idle_generations = 0
    state.record.violations[0] = np.inf
