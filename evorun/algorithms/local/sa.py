"""Simulated annealing with geometric cooling (Kirkpatrick, Gelatt and Vecchi 1983).

The batch is the current point: a move changes it in place, and a rejected move is taken back.
"""

from typing import Self

import numpy as np
from pydantic import model_validator

from evorun.compiled import Routine, State, inline, kernel
from evorun.engine.interfaces import (
    GENERATION_END,
    MID_GENERATION,
    Algorithm,
    AlgorithmState,
    Task,
)
from evorun.engine.population import best_member, copy_member
from evorun.engine.random import Stream, exponential
from evorun.operators.neighbourhoods import neighbourhood_of
from evorun.settings import Count, Positive

MAX_PROBES = 100


class Climate(State):
    temperature: float = np.nan
    acceptance: float = np.nan


class SAState(AlgorithmState):
    propose: Routine
    settle: Routine
    climate: Climate
    block: int
    resolution: float
    # NaN until the probes have measured the problem.
    start_temperature: float
    final_temperature: float
    probes_left: int
    probed_change: float = 0.0
    probed_moves: int = 0
    schedule_length: int
    schedule_left: int = 0
    cooling: float = 1.0
    started: bool = False
    cost: float = np.inf
    violation: float = np.inf
    tried: int = 0
    accepted: int = 0


class SimulatedAnnealing(Algorithm):
    steps: Count
    start_temperature: Positive | None
    final_temperature: Positive | None

    @model_validator(mode="after")
    def _cool_down(self) -> Self:
        if (self.final_temperature or 0) > (self.start_temperature or np.inf):
            raise ValueError("algorithm.final_temperature is above algorithm.start_temperature")
        return self

    @property
    def generation_size(self) -> int:
        return self.steps

    @property
    def genomes_held(self) -> int:
        return 1

    def init(self, task: Task) -> SAState:
        assert self.horizon is not None
        moves = neighbourhood_of(task.space)
        point = task.starting_batch(max(1, len(task.initial)))
        probes = 0 if self.start_temperature else min(MAX_PROBES, 1 + self.horizon // 10)
        return SAState(
            rng=task.rng,
            batch=point,
            population=point,
            propose=moves.propose.link(task.rng, task.space.row()),
            settle=moves.settle.link(task.space.row(), True),
            climate=Climate(),
            block=self.steps,
            resolution=moves.resolution,
            start_temperature=self.start_temperature or np.nan,
            final_temperature=self.final_temperature or np.nan,
            probes_left=probes,
            schedule_length=max(1, self.horizon - probes - point.size),
        )

    @staticmethod
    @kernel
    def ask(state: SAState) -> None:
        if state.started:
            state.propose(state.rng, state.batch.genomes[0])

    @staticmethod
    @kernel
    def tell(state: SAState) -> int:
        point = state.batch
        state.tried += point.size
        if not state.started:
            _start_from_best(state)
        else:
            violation, cost = point.violations[0], point.costs[0, 0]
            accepted = _judge(state, violation, cost)
            state.settle(point.genomes[0], accepted)
            state.accepted += accepted
            # A move is accepted only if its violation is no greater.
            state.violation = point.violations[0] = min(violation, state.violation)
            state.cost = point.costs[0, 0] = (state.cost, cost)[int(accepted)]
        if state.tried < state.block:
            return MID_GENERATION
        state.climate.acceptance = state.accepted / state.tried
        state.tried = state.accepted = 0
        return GENERATION_END

    def logged(self, state: SAState) -> Climate:
        return state.climate


@kernel
def _start_from_best(state: SAState) -> None:
    point = state.batch
    copy_member(point, best_member(point), point, 0)
    point.size, state.started = 1, True
    state.violation, state.cost = point.violations[0], point.costs[0, 0]


@inline
def _judge(state: SAState, violation: float, cost: float) -> bool:
    if violation != state.violation or violation == np.inf:
        return violation <= state.violation
    rise = cost - state.cost
    if state.probes_left > 0:
        state.probes_left -= 1
        state.probed_change += abs(rise)
        state.probed_moves += rise != 0.0
        return rise <= 0.0
    if state.schedule_left == 0:
        _begin_schedule(state)
    else:
        state.climate.temperature *= state.cooling
    state.schedule_left -= 1
    return metropolis(state.rng, rise, state.climate.temperature)


@kernel
def _begin_schedule(state: SAState) -> None:
    """Heat up. A run that outlives its horizon anneals again, each time twice as slowly."""
    if np.isnan(state.start_temperature):
        # The mean probed change starts out accepted with probability 1/e.
        mean_change = state.probed_change / state.probed_moves
        state.start_temperature = mean_change if 0.0 < mean_change < np.inf else 1.0
    if np.isnan(state.final_temperature):
        state.final_temperature = state.start_temperature * state.resolution
    ratio = min(1.0, state.final_temperature / state.start_temperature)
    state.cooling = ratio ** (1.0 / max(1, state.schedule_length - 1))
    state.climate.temperature = state.start_temperature
    state.schedule_left = state.schedule_length
    state.schedule_length *= 2


@inline
def metropolis(rng: Stream, rise: float, temperature: float) -> bool:
    """Accept with probability exp(-rise / temperature), which is certain for a fall."""
    return rise <= temperature * exponential(rng)
