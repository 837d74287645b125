"""SMS-EMOA (Beume, Naujoks and Emmerich 2007): survival by contribution to the hypervolume.

The front that fits only in part loses its least contributor, one at a time. Unlike the paper, a
whole generation is bred at once, so that it can be evaluated in parallel, and the contributions
are estimates, so that their cost grows only in proportion to the number of objectives. Some
offspring also have one variable drawn anew, as small steps never regain a lost part of the front.
"""

from typing import ClassVar

import numpy as np

from evorun.algorithms.genetic.breeding import GAState
from evorun.algorithms.genetic.multi_objective import ParetoMethod
from evorun.compiled import Array, Routine, State, Struct, kernel
from evorun.encodings.reals import Box, Reals
from evorun.engine.contributions import extents_of, thin
from evorun.engine.interfaces import Task
from evorun.engine.ordering import order_by
from evorun.engine.population import Population
from evorun.engine.random import Stream, below, uniform
from evorun.settings import Probability


class _Keys(Struct):
    keys: Array


@kernel
def _by_contribution(data: _Keys, rng: Stream, pool: Population, members: Array, room: int) -> None:
    """The survivors come in random order, since a large contribution makes no better parent."""
    for member in members:
        data.keys[member] = uniform(rng)
    if len(members) > room:
        # Fresh rays keep the population from settling on the gaps of one set.
        volumes = thin(extents_of(pool.costs[members]), room, 0, uniform(rng))
        for place, member in enumerate(members):
            data.keys[member] -= volumes[place] < 0.0
    order_by(data.keys, members)


class _Redraws(State):
    mutate: Routine
    box: Box
    probability: float


@kernel
def _mutate_and_redraw(data: _Redraws, rng: Stream, point: Array, rate: float) -> None:
    data.mutate(rng, point, rate)
    if uniform(rng) < data.probability:
        gene = below(rng, len(point))
        low, high = data.box.low[gene], data.box.high[gene]
        point[gene] = min(low + uniform(rng) * (high - low), high)


class SMSEMOA(ParetoMethod):
    """The S-metric selection algorithm, for three or more objectives."""

    redraw: Probability

    full_population: ClassVar[int] = 120

    def rank_front(self, capacity: int) -> Routine:
        return Routine(_by_contribution, _Keys(keys=np.zeros(capacity)))

    def breeding_state(self, task: Task, size: int) -> GAState:
        state = super().breeding_state(task, size)
        if not isinstance(task.space, Reals):
            return state
        redraws = _Redraws(mutate=state.mutate, box=task.space.box, probability=self.redraw)
        mutate = Routine(_mutate_and_redraw, redraws).link(task.rng, task.space.row(), 0.0)
        return GAState.extending(state, mutate=mutate)
