"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan 2002): a front is ranked by crowding distance."""

import numpy as np

from evorun.algorithms.genetic.multi_objective import ParetoMethod
from evorun.algorithms.genetic.pareto import measure_crowding
from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.fronts import USUAL_ARCHIVE
from evorun.engine.ordering import order_by
from evorun.engine.population import Population
from evorun.engine.random import Stream


class _Crowding(Struct):
    distances: Array


@kernel
def _by_crowding(data: _Crowding, _: Stream, pool: Population, members: Array, room: int) -> None:
    measure_crowding(pool, members, data.distances)
    order_by(data.distances, members)


class NSGA2(ParetoMethod):
    """The non-dominated sorting genetic algorithm, for multi-objective problems."""

    def usual_archive(self, population: int) -> int:
        """A full population covers a curve well, and an archive would treble the time."""
        return population if population >= self.full_population else USUAL_ARCHIVE

    def rank_front(self, capacity: int) -> Routine:
        return Routine(_by_crowding, _Crowding(distances=np.zeros(capacity)))
