"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983)."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from evorun.algorithms.local.cooling import SCHEDULES, Schedule
from evorun.algorithms.local.trajectory import (
    TrajectoryMethod,
    TrajectoryState,
    settle_move,
    start_from_best,
)
from evorun.compiled import Routine, State, inline, kernel
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Task
from evorun.engine.random import Stream, exponential
from evorun.operators.neighbourhoods import neighbourhood_of
from evorun.settings import Positive

MAX_PROBES = 100


class SALog(State):
    """The log row: the temperature, and the share of moves accepted in the last generation."""

    temperature: float = np.nan
    acceptance: float = np.nan


class SAState(TrajectoryState):
    """The current point, and the cooling schedule."""

    log: SALog
    # Its temperatures are NaN until the probes have measured the problem.
    schedule: Schedule
    cool: Routine
    resolution: float
    probes_left: int
    probed_change: float = 0.0
    probed_moves: int = 0
    accepted: int = 0


class SimulatedAnnealing(TrajectoryMethod):
    """Simulated annealing with the Metropolis rule and a choice of cooling schedules."""

    cooling: Literal["geometric", "linear", "inverse", "logarithmic"]
    start_temperature: Positive | None
    final_temperature: Positive | None

    @model_validator(mode="after")
    def _cool_down(self) -> Self:
        if (self.final_temperature or 0) > (self.start_temperature or np.inf):
            raise ValueError("algorithm.final_temperature is above algorithm.start_temperature")
        return self

    def init(self, task: Task) -> SAState:
        assert self.horizon is not None
        moves = neighbourhood_of(task)
        base = self.trajectory_state(task, moves)
        probes = 0 if self.start_temperature else min(MAX_PROBES, 1 + self.horizon // 10)
        schedule = Schedule(
            start=self.start_temperature or np.nan,
            final=self.final_temperature or np.nan,
            moves=max(1, self.horizon - probes - base.batch.size),
        )
        return SAState.extending(
            base,
            log=SALog(),
            schedule=schedule,
            cool=Routine(SCHEDULES[self.cooling], schedule).link(1.0),
            resolution=moves.resolution,
            probes_left=probes,
        )

    @staticmethod
    @kernel
    def tell(state: SAState) -> int:
        point = state.batch
        state.tried += point.size
        if state.started:
            accepted = _accepts(state, point.violations[0], point.costs[0, 0])
            settle_move(state, accepted, accepted)
            state.accepted += accepted
        else:
            start_from_best(state)
        if state.tried < state.block:
            return MID_GENERATION
        state.log.acceptance = state.accepted / state.tried
        state.tried = state.accepted = 0
        return GENERATION_END

    def logged(self, state: SAState) -> SALog:
        return state.log


@inline
def _accepts(state: SAState, violation: float, cost: float) -> bool:
    if violation != state.violation or violation == np.inf:
        return violation <= state.violation
    rise, schedule, log = cost - state.cost, state.schedule, state.log
    if state.probes_left > 0:
        state.probes_left -= 1
        state.probed_change += abs(rise)
        state.probed_moves += rise != 0.0
        return rise <= 0.0
    if 0 < schedule.move < schedule.moves:
        log.temperature = state.cool(log.temperature)
    else:
        _begin_annealing(state)
    schedule.move += 1
    return metropolis(state.rng, rise, log.temperature)


@kernel
def _begin_annealing(state: SAState) -> None:
    """A run that outlives its horizon anneals again, each time twice as slowly."""
    schedule = state.schedule
    if schedule.move:
        schedule.move, schedule.moves = 0, 2 * schedule.moves
    if np.isnan(schedule.start):
        # The mean probed change starts out accepted with probability 1/e.
        mean_change = state.probed_change / state.probed_moves
        schedule.start = mean_change if 0.0 < mean_change < np.inf else 1.0
    if np.isnan(schedule.final):
        schedule.final = schedule.start * state.resolution
    schedule.final = min(schedule.final, schedule.start)
    schedule.ratio = (schedule.final / schedule.start) ** (1.0 / max(1, schedule.moves - 1))
    state.log.temperature = schedule.start


@inline
def metropolis(rng: Stream, rise: float, temperature: float) -> bool:
    """Accept with probability exp(-rise / temperature), which is certain for a fall."""
    return rise <= temperature * exponential(rng)
