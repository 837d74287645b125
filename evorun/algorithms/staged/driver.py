"""Joins the schedule in Python to the compiled loop, and saves it in checkpoints."""

import json
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from evorun.algorithms.adapter_state import dumped, loaded
from evorun.algorithms.staged.global_searches import CompiledStage
from evorun.algorithms.staged.samples import Samples
from evorun.algorithms.staged.schedule import SAVED_CLASSES, Schedule
from evorun.algorithms.staged.state import CMAES, STAGE_NAMES, Progress
from evorun.compiled import Array
from evorun.engine.logbook import StageColumn
from evorun.engine.population import Population
from evorun.engine.responses import Responses
from evorun.engine.snapshot import PythonState


class Driver(PythonState):
    """A stage's points go out a queue at a time, and it is told of them all together."""

    def __init__(
        self,
        schedule: Schedule,
        queue: Population,
        progress: Progress,
        column: StageColumn,
        responses: Responses | None,
    ) -> None:
        self.schedule, self._queue, self._progress, self._column = schedule, queue, progress, column
        self._responses = responses or Responses()
        self._waiting: Array = queue.genomes[:0].copy()
        self._told: list[Samples] = []

    def _values(self, costs: Array, violations: Array) -> Array:
        shared, tolerance = self.schedule.shared, self._responses.tolerance
        values, explained = costs[:, None], 0.0
        if self._responses.rows or shared.best.values.shape != (1,):
            constraints, equalities, residuals = self._responses.of_batch(len(costs))
            constraints = np.hstack([constraints, equalities - tolerance, -equalities - tolerance])
            values, explained = np.hstack([values, constraints, residuals]), constraints.clip(0).sum(1)
            if shared.best.values.shape == (1,) and np.isfinite(values).all(axis=1).any():
                room = np.full(constraints.shape[1], np.inf)
                room[len(room) - 2 * equalities.shape[1] :] = tolerance
                shared.expect(room, values.shape[1])
            if values.shape[1:] != shared.best.values.shape:
                return np.full((len(costs), len(shared.best.values)), np.nan)
        # A violation that no constraint's value explains is, to a model, a failure.
        usable = np.isfinite(values).all(axis=1) & (violations <= 1.001 * explained + 1e-300)
        return np.where(usable[:, None], values, np.nan)

    def _results(self) -> Samples:
        queue, size = self._queue, self._queue.size
        costs, violations = queue.costs[:size, 0].copy(), queue.violations[:size].copy()
        return Samples(queue.genomes[:size].copy(), self._values(costs, violations), costs, violations)

    def take_turn(self, *_: int) -> None:
        """The callback of the compiled loop."""
        schedule, progress = self.schedule, self._progress
        if self._column.stage < CMAES and progress.rows:
            self._told.append(self._results())
        if not len(self._waiting):
            width, told, self._told = len(schedule.shared.best.values), self._told, []
            schedule.shared.spent = progress.spent
            if told:
                schedule.tell(sum((each.widened(width) for each in told[1:]), told[0].widened(width)))
            self._waiting = schedule.ask()
            self._column.stage = STAGE_NAMES.index(schedule.stage.name)
            progress.until = schedule.stage.until if isinstance(schedule.stage, CompiledStage) else 0
        size = self._queue.size = min(len(self._waiting), len(self._queue.genomes))
        self._queue.genomes[:size], self._waiting = self._waiting[:size], self._waiting[size:]
        self._responses.rows.clear()

    @property
    def _given(self) -> dict[str, Any]:
        schedule = self.schedule
        fixed = {"cube": schedule.shared.cube, "rng": schedule.shared.rng}
        return fixed | {"strategy": schedule.evolution.strategy, "lines": schedule.evolution.lines}

    def dump(self) -> dict[str, Any]:
        whole = SimpleNamespace(schedule=self.schedule, waiting=self._waiting, told=self._told)
        rng = json.dumps(self.schedule.shared.rng.bit_generator.state)
        return dumped(whole, self._given, SAVED_CLASSES) | self._responses.dump() | {"rng": rng}

    def load(self, saved: Mapping[str, Any]) -> None:
        whole = loaded(saved, self._given, SAVED_CLASSES)
        self.schedule, self._waiting, self._told = whole.schedule, whole.waiting, whole.told
        self.schedule.shared.rng.bit_generator.state = json.loads(saved["rng"])
        self._responses.load(saved)
