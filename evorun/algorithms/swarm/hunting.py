"""Hunting search (Oftadeh, Mahjoob and Shariatpanahi 2010).

In each generation the hunters move towards the leader, and then correct their positions by each
other's. After every epoch all but the leader reorganise round it, each time more tightly.
"""

import math

from evorun.algorithms.bases import BoxState, PopulationMethod, geometric_between
from evorun.compiled import Array, State, inline, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Task
from evorun.engine.population import best_member, copy_member, keep_improvements
from evorun.engine.random import below, fill_uniform
from evorun.settings import Count, NonNegative, Positive, Probability

STARTING, APPROACHING, CORRECTING, REORGANISING = range(4)


class HuntingLog(State):
    """The log row: the radius of a position correction, and the reorganisations so far."""

    radius: float
    reorganisations: int = 0


class HuntingState(BoxState):
    """The hunters, and the phase that the generation has reached."""

    max_move: float
    group_rate: float
    first_radius: float
    final_radius: float
    epoch: int
    regroup_radius: float
    regroup_decay: float
    horizon: int
    spent: int = 0
    rounds: int = 0
    phase: int = STARTING
    log: HuntingLog


class HuntingSearch(PopulationMethod):
    """Hunting search, with a correction radius that shrinks over the horizon."""

    max_move: Positive
    group_rate: Probability
    radius: Positive
    final_radius: Positive
    epoch: Count
    regroup_radius: Positive
    regroup_decay: NonNegative

    @property
    def generation_size(self) -> int:
        return 2 * self.population

    def init(self, task: Task) -> HuntingState:
        assert self.horizon is not None
        return HuntingState.extending(
            self.box_state(task),
            max_move=self.max_move,
            group_rate=self.group_rate,
            first_radius=self.radius,
            final_radius=self.final_radius,
            epoch=self.epoch,
            regroup_radius=self.regroup_radius,
            regroup_decay=self.regroup_decay,
            horizon=self.horizon,
            log=HuntingLog(radius=self.radius),
        )

    @staticmethod
    @kernel
    def ask(state: HuntingState) -> None:
        hunters = state.population
        leader = hunters.genomes[best_member(hunters)]
        for hunter in range(hunters.size):
            own, point = hunters.genomes[hunter], state.batch.genomes[hunter]
            fill_uniform(state.rng, point)
            move(state, own, leader, point)
            repair_point(state.box, point, own)

    @staticmethod
    @kernel
    def tell(state: HuntingState) -> int:
        hunters, phase = state.population, state.phase
        state.spent += state.batch.size
        if phase == REORGANISING:
            leader = best_member(hunters)
            for hunter in range(hunters.size):
                if hunter != leader:
                    copy_member(state.batch, hunter, hunters, hunter)
            state.log.reorganisations += 1
        keep_improvements(state.batch, hunters)
        if phase == APPROACHING:
            state.phase = CORRECTING
            return MID_GENERATION
        state.rounds += phase == CORRECTING
        if phase == CORRECTING and state.rounds % state.epoch == 0:
            state.phase = REORGANISING
            return MID_GENERATION
        state.phase, share = APPROACHING, state.spent / state.horizon
        state.log.radius = geometric_between(state.first_radius, state.final_radius, share)
        return GENERATION_END

    def logged(self, state: HuntingState) -> HuntingLog:
        return state.log


@inline
def move(state: HuntingState, own: Array, leader: Array, point: Array) -> None:
    """`point` comes in holding a uniform draw for each gene."""
    box, hunters, rate = state.box, state.population, state.group_rate
    spread = state.regroup_radius * math.exp(-state.regroup_decay * state.log.reorganisations)
    for gene in range(len(point)):
        draw, span = point[gene], box.high[gene] - box.low[gene]
        if state.phase == APPROACHING:
            point[gene] = own[gene] + draw * state.max_move * (leader[gene] - own[gene])
        elif state.phase == REORGANISING:
            point[gene] = leader[gene] + (2 * draw - 1) * spread * span
        elif draw < rate:
            point[gene] = hunters.genomes[below(state.rng, hunters.size), gene]
        else:
            point[gene] = own[gene] + (2 * (draw - rate) / (1 - rate) - 1) * state.log.radius * span
