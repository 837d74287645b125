"""Joins the schedule in Python to the compiled loop, and saves it in checkpoints."""

import json
from collections.abc import Mapping
from contextlib import nullcontext
from functools import reduce
from types import SimpleNamespace
from typing import Any

import numpy as np

from evorun.algorithms.adapter_state import dumped, loaded
from evorun.algorithms.staged.global_searches import CompiledStage
from evorun.algorithms.staged.samples import Samples
from evorun.algorithms.staged.schedule import SAVED_CLASSES, Schedule
from evorun.algorithms.staged.state import STAGE_NAMES, Progress
from evorun.compiled import Array
from evorun.compiled.blas import one_blas_thread
from evorun.engine.logbook import StageColumn
from evorun.engine.population import Population
from evorun.engine.responses import Responses
from evorun.engine.snapshot import PythonState

# A value past this is a stand-in for failure, and its square would overflow.
LARGEST = 1e150
# No library shares out its work on matrices this small.
SMALL = 30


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

    @property
    def _has_large_matrices(self) -> bool:
        shared = self.schedule.shared
        has_models = "rbf" in shared.stages or "lq_cmaes" in shared.stages
        return has_models or max(shared.cube.dimension, shared.columns) > SMALL

    def _with_responses(self, costs: Array) -> tuple[Array, Array]:
        """The values of each row, and the `room` of their constraints."""
        constraints, equalities, residuals = self._responses.of_batch(len(costs))
        tolerance, counts = self._responses.tolerance, (len(constraints.T), 2 * len(equalities.T))
        sides = equalities - tolerance, -equalities - tolerance
        values = np.hstack([costs[:, None], constraints, *sides, residuals])
        return values, np.repeat([np.inf, tolerance], counts)

    def _results(self) -> Samples:
        shared, queue, size = self.schedule.shared, self._queue, self._queue.size
        costs, violations = queue.costs[:size, 0].copy(), queue.violations[:size].copy()
        values, room = costs[:, None], shared.room[:0]
        if self._responses.rows and shared.columns != 1:
            values, room = self._with_responses(costs)
        is_usable = abs(values).max(axis=1) < LARGEST
        if violations.any():
            # To a model, a violation that no constraint's value explains is a failure.
            is_usable &= violations <= 1.001 * values[:, 1 : 1 + len(room)].clip(0).sum(axis=1)
        if not shared.columns and is_usable.any():
            shared.expect(values.shape[1], room)
        values = np.where(is_usable[:, None], values, np.nan)
        return Samples(queue.genomes[:size].copy(), values, costs, violations)

    def _next_step(self) -> None:
        schedule, told = self.schedule, self._told
        schedule.shared.spent, self._told = self._progress.spent, []
        if told:
            columns = schedule.shared.columns or 1
            schedule.tell(reduce(Samples.__add__, [each.with_columns(columns) for each in told]))
        self._waiting, stage = schedule.ask(), schedule.stage
        self._column.stage = STAGE_NAMES.index(stage.name)
        self._progress.until = stage.until if isinstance(stage, CompiledStage) else 0

    # The schedule deals with whatever comes of an overflow.
    @np.errstate(all="ignore")
    def take_turn(self, *_: int) -> None:
        """The callback of the compiled loop."""
        queue = self._queue
        if self._progress.rows and not self._progress.until:
            self._told.append(self._results())
        if not len(self._waiting):
            with one_blas_thread() if self._has_large_matrices else nullcontext():
                self._next_step()
        size = queue.size = min(len(self._waiting), len(queue.genomes))
        queue.genomes[:size], self._waiting = self._waiting[:size], self._waiting[size:]
        self._responses.rows.clear()

    @property
    def _given(self) -> dict[str, Any]:
        shared, evolution = self.schedule.shared, self.schedule.evolution
        compiled = {"strategy": evolution.strategy, "lines": evolution.lines}
        return compiled | {"cube": shared.cube, "rng": shared.rng}

    def dump(self) -> dict[str, Any]:
        whole = SimpleNamespace(schedule=self.schedule, waiting=self._waiting, told=self._told)
        rng = json.dumps(self.schedule.shared.rng.bit_generator.state)
        return dumped(whole, self._given, SAVED_CLASSES) | self._responses.dump() | {"rng": rng}

    def load(self, saved: Mapping[str, Any]) -> None:
        whole = loaded(saved, self._given, SAVED_CLASSES)
        self.schedule, self._waiting, self._told = whole.schedule, whole.waiting, whole.told
        self.schedule.shared.rng.bit_generator.state = json.loads(saved["rng"])
        self._responses.load(saved)
