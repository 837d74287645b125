"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan 2002).

The population is kept in order of front and then of crowding distance, so the crowded tournament is
won by the lower index.
"""

import numpy as np

from evorun.algorithms.bases import PopulationMethod
from evorun.algorithms.genetic.breeding import GAState, breeding_state
from evorun.algorithms.genetic.ga import GeneticAlgorithm
from evorun.algorithms.genetic.pareto import measure_crowding, sort_into_fronts
from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import GENERATION_END, Task
from evorun.engine.ordering import order_by
from evorun.engine.population import Population, copy_member
from evorun.engine.random import Stream, distinct_pair

MAX_OBJECTIVES = 30


class Survival(Struct):
    """Scratch space for ranking parents and offspring by front and crowding distance."""

    pool: Population
    fronts: Array
    distances: Array


@kernel
def _crowded_tournaments(_: Struct, rng: Stream, group: Population, chosen: Array) -> None:
    for place in range(len(chosen)):
        chosen[place] = distinct_pair(rng, group.size)[0]


@kernel
def survive(survival: Survival, _: Stream, children: Population, parents: Population) -> None:
    pool, fronts, distances = survival.pool, survival.fronts, survival.distances
    pool.size = children.size + parents.size
    for child in range(children.size):
        copy_member(children, child, pool, child)
    for parent in range(parents.size):
        copy_member(parents, parent, pool, children.size + parent)
    sort_into_fronts(pool, fronts)
    by_front, parents.size = np.arange(pool.size), 0
    order_by(fronts, by_front)
    while parents.size < children.size:
        start = stop = parents.size
        while stop < pool.size and fronts[by_front[stop]] == fronts[by_front[start]]:
            stop += 1
        measure_crowding(pool, by_front[start:stop], distances)
        order_by(distances, by_front[start:stop])
        for member in by_front[start:stop][::-1][: children.size - start]:
            copy_member(pool, member, parents, parents.size)
            parents.size += 1


class NSGA2(PopulationMethod):
    """The non-dominated sorting genetic algorithm, for multi-objective problems."""

    @property
    def max_objectives(self) -> int:
        return MAX_OBJECTIVES

    @property
    def genomes_held(self) -> int:
        return 3 * self.population

    def init(self, task: Task) -> GAState:
        both = 2 * self.population
        survival = Survival(
            pool=task.population(both), fronts=np.zeros(both), distances=np.zeros(both)
        )
        select, replace = Routine(_crowded_tournaments, Struct()), Routine(survive, survival)
        return breeding_state(task, self.population, select, replace)

    ask = staticmethod(GeneticAlgorithm.ask)

    @staticmethod
    @kernel
    def tell(state: GAState) -> int:
        state.replace(state.rng, state.batch, state.population)
        return GENERATION_END
