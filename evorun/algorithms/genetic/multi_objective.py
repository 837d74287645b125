"""What NSGA-II and SMS-EMOA share: parents and offspring compete, and the best fronts survive.

The population is kept in order of merit, so a tournament is won by the lower index.
"""

import math
from dataclasses import replace
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.genetic.breeding import GAState, breeding_state
from evorun.algorithms.genetic.ga import GeneticAlgorithm
from evorun.algorithms.genetic.pareto import sort_into_fronts
from evorun.algorithms.genetic.surrogate import MAX_MODELLED_GENES, MODEL_POPULATION, Surrogate
from evorun.compiled import Array, Routine, Struct, kernel
from evorun.compiled.callbacks import callback_to
from evorun.encodings.reals import Reals
from evorun.engine.fronts import MAX_OBJECTIVES, USUAL_ARCHIVE, python_step
from evorun.engine.interfaces import GENERATION_END, Algorithm, Scope, Task
from evorun.engine.ordering import order_by
from evorun.engine.population import Population, copy_member
from evorun.engine.random import Stream, distinct_pair
from evorun.errors import IncompatibleError
from evorun.settings import MAX_COUNT, Omissible, PopulationSize, Whole

LEAST_POPULATION = 4
# Up to this budget, evaluations are taken to be worth more than the time that a model takes.
SURROGATE_BUDGET = 2000
SURROGATE_GENERATIONS = 20
# Merging takes time, and what the population lost before its last generations is outdated.
ARCHIVED_EVALUATIONS = 10_000


class Survival(Struct):
    """Scratch space for ranking parents and offspring."""

    pool: Population
    fronts: Array
    # (rng, pool, members, room): order one front from worst to best. `room` of them survive.
    rank_front: Routine


class ParetoState(GAState):
    """With the steps of the surrogate, which do nothing if there is none."""

    revise_offspring: Routine
    record_offspring: Routine


@kernel
def _binary_tournaments(_: Struct, rng: Stream, group: Population, chosen: Array) -> None:
    for place in range(len(chosen)):
        chosen[place] = distinct_pair(rng, group.size)[0]


@kernel
def survive(survival: Survival, rng: Stream, children: Population, parents: Population) -> None:
    pool, fronts = survival.pool, survival.fronts
    pool.size = children.size + parents.size
    for child in range(children.size):
        copy_member(children, child, pool, child)
    for parent in range(parents.size):
        copy_member(parents, parent, pool, children.size + parent)
    sort_into_fronts(pool, fronts)
    by_front, parents.size = np.arange(pool.size), 0
    order_by(fronts, by_front)
    survivors = min(pool.size, len(parents.genomes))
    while parents.size < survivors:
        start = stop = parents.size
        while stop < pool.size and fronts[by_front[stop]] == fronts[by_front[start]]:
            stop += 1
        survival.rank_front(rng, pool, by_front[start:stop], survivors - start)
        for member in by_front[start:stop][::-1][: survivors - start]:
            copy_member(pool, member, parents, parents.size)
            parents.size += 1


_breed = GeneticAlgorithm.ask


class ParetoMethod(Algorithm):
    """A genetic algorithm that ranks by Pareto fronts. A subclass ranks the members of a front."""

    population: PopulationSize | None
    archive: Omissible[PopulationSize]
    surrogate: Omissible[Annotated[Whole, Field(le=1000)]]
    projection: Omissible[bool]

    full_population: ClassVar[int] = 100

    def rank_front(self, capacity: int) -> Routine:
        raise NotImplementedError

    def sized_for(self, scope: Scope) -> Self:
        """About as many members as generations, up to a full population."""
        budget = scope.evaluations or math.inf
        fitting = 2 * int(min(math.sqrt(budget), self.full_population) / 2)
        sized = self.with_defaults(population=max(fitting, LEAST_POPULATION, scope.starts))
        can_model = scope.problem.objectives > 1 and isinstance(scope.space, Reals)
        if (self.surrogate or self.projection) and not can_model:
            raise IncompatibleError(
                "algorithm.surrogate and algorithm.projection need several objectives, and a "
                "genome of real numbers."
            )
        # A saved config fixes both. One of release 0.1.0 lacks the rest, and must run without.
        if (self.population and self.horizon) or scope.problem.objectives == 1:
            return sized
        size, traits = sized.generation_size, scope.problem.traits
        sized = sized.with_defaults(archive=self.usual_archive(size))
        if not can_model or scope.space.length > MAX_MODELLED_GENES:
            return sized
        worth_it = traits.repeatable and (traits.costly or budget <= SURROGATE_BUDGET)
        return sized.with_defaults(surrogate=SURROGATE_GENERATIONS * worth_it, projection=True)

    def usual_archive(self, population: int) -> int:
        return max(USUAL_ARCHIVE, population)

    @property
    def generation_size(self) -> int:
        return self.population or self.full_population

    @property
    def archive_size(self) -> int:
        return self.archive or 0

    @property
    def archive_start(self) -> int:
        if self.archive_size <= self.generation_size:
            return MAX_COUNT
        return (self.horizon or 0) - ARCHIVED_EVALUATIONS

    @property
    def max_objectives(self) -> int:
        return MAX_OBJECTIVES

    @property
    def genomes_held(self) -> int:
        return 3 * self.generation_size + self.archive_size

    def breeding_state(self, task: Task, size: int) -> GAState:
        pool = task.population(2 * size)
        rank_front = self.rank_front(2 * size).link(task.rng, pool, np.arange(0), 0)
        survival = Survival(pool=pool, fronts=np.zeros(2 * size), rank_front=rank_front)
        select = Routine(_binary_tournaments, Struct())
        return breeding_state(task, size, select, Routine(survive, survival))

    def init(self, task: Task) -> ParetoState:
        state, revise, record = self.breeding_state(task, self.generation_size), None, None
        if self.surrogate or (self.projection and task.capability("responses")):
            size = max(MODEL_POPULATION, self.generation_size)
            spare = self.breeding_state(replace(task, initial=task.initial[:0]), size)
            # Checkpoints save the operators' own state through the run's.
            on_model = GAState.extending(spare, cross=state.cross, mutate=state.mutate)
            surrogate = Surrogate(task, state, on_model, self.surrogate or 0, bool(self.projection))
            revise, record = callback_to(surrogate.revise), callback_to(surrogate.record)
        return ParetoState.extending(
            state, revise_offspring=python_step(revise), record_offspring=python_step(record)
        )

    @staticmethod
    @kernel
    def ask(state: ParetoState) -> None:
        _breed(state)
        state.revise_offspring()

    @staticmethod
    @kernel
    def tell(state: ParetoState) -> int:
        state.record_offspring()
        state.replace(state.rng, state.batch, state.population)
        return GENERATION_END

    def notes(self, state: ParetoState) -> list[str]:
        chosen = (
            "Most offspring are chosen on a model of the evaluations so far. "
            "algorithm.surrogate=0 turns that off."
        )
        return [chosen] if self.surrogate else []
