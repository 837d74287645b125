"""With several objectives, a run's best is the front with the largest hypervolume."""

from pathlib import Path
from typing import Any, NamedTuple

import moocore
import numpy as np

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.compiled.callbacks import Callback, call_back, callback_to
from evorun.engine.context import UNSCORED
from evorun.engine.contributions import extents_of, thin
from evorun.engine.interfaces import Algorithm, AlgorithmState
from evorun.engine.logbook import Logbook, enter_improvement
from evorun.engine.population import Population
from evorun.engine.run_state import RunState
from evorun.records.files import csv_text

FRONT_FILE = "front.csv"
MAX_OBJECTIVES = 30
USUAL_ARCHIVE = 300
REFERENCE_MARGIN = 0.1
FLAT_SPAN = 1e-9
# Past this, the exact volume takes exponential time, and a fixed set of directions estimates it.
MAX_EXACT_OBJECTIVES = 5
ESTIMATE_DIRECTIONS = 2048
# A front's violation, and its hypervolume as a cost.
_Score = tuple[float, float]


def hypervolume(costs: Array, reference: Array) -> float:
    if costs.shape[1] <= MAX_EXACT_OBJECTIVES:
        return float(moocore.hypervolume(costs, ref=reference))
    estimate = moocore.hv_approx(costs, reference, nsamples=ESTIMATE_DIRECTIONS, method="DZ2019-HW")
    return float(estimate)


def front_table(solutions: list[Any], objectives: Array) -> str:
    header = [f"f{number + 1}" for number in range(objectives.shape[1])]
    named = isinstance(solutions[0], dict)
    header += list(solutions[0]) if named else [f"x{n + 1}" for n in range(len(solutions[0]))]
    rows = zip(objectives.tolist(), (s.values() if named else s for s in solutions), strict=True)
    return csv_text([header, *([*values, *solution] for values, solution in rows)])


def saved_objectives(best: Path, objectives: int) -> Array:
    """Those of the front that `front_table` wrote into this folder, a row for each point."""
    columns = range(objectives)
    return np.loadtxt(best / FRONT_FILE, delimiter=",", skiprows=1, usecols=columns, ndmin=2)


@kernel
def _call_python(callback: Callback) -> None:
    call_back(callback, 0, 0)


@kernel
def _do_nothing(_: Struct) -> None:
    pass


def python_step(callback: Callback | None) -> Routine:
    """A routine without arguments, which does nothing if there is no callback."""
    return (Routine(_call_python, callback) if callback else Routine(_do_nothing, Struct())).link()


def no_front() -> Routine:
    return python_step(None)


class _Rows(NamedTuple):
    genomes: Array
    costs: Array
    violations: Array

    def chosen(self, which: Array) -> "_Rows":
        return _Rows(*(part[which] for part in self))

    def least_violating(self) -> "_Rows":
        """Failures are left out."""
        least = self.violations.min(initial=np.finfo(float).max)
        return self.chosen(self.violations == least)

    def nondominated(self) -> "_Rows":
        return self.chosen(moocore.is_nondominated(self.costs))


def _rows(group: Population, size: int) -> _Rows:
    return _Rows(group.genomes[:size], group.costs[:size], group.violations[:size])


class FrontArchive:
    """Keeps the front that a run reports.

    Until the method's `archive_start`, that is the population with the largest hypervolume so far.
    From then on, every batch is merged into it, and it is thinned if it outgrows its room.
    """

    def __init__(
        self, run_state: RunState, logbook: Logbook, algorithm: Algorithm, state: AlgorithmState
    ) -> None:
        self._run_state, self._logbook, self._algorithm = run_state, logbook, algorithm
        self._batch, self._population = state.batch, state.population
        self._has_given_reference = not np.isnan(run_state.reference).any()

    def routine(self) -> Routine:
        return python_step(callback_to(lambda *_: self._end_generation()))

    def close(self) -> None:
        """Take in what is scored of a generation that the run ends in."""
        if self._run_state.pending and self._algorithm.archive_size:
            self._merge(self._run_state.scored)
        elif self._population.size == 0:
            self._consider(_rows(self._batch, self._run_state.scored))

    def _end_generation(self) -> None:
        if self._run_state.evaluations >= self._algorithm.archive_start:
            self._merge(self._batch.size)
        else:
            self._consider(_rows(self._population, self._population.size))

    @property
    def _record(self) -> _Score:
        return self._run_state.best.violations[0], self._run_state.best.costs[0, 0]

    def _has_reference(self, rows: _Rows) -> bool:
        """A problem that has none takes it from the first points that are scored."""
        reference = self._run_state.reference
        if np.isnan(reference).any() and len(scored := rows.costs[rows.costs[:, 0] < UNSCORED]):
            spans = np.ptp(scored, axis=0)
            # Runs of release 0.1.0, which have no archive, took small units for no span at all.
            is_flat = spans <= (0.0 if self._algorithm.archive_size else FLAT_SPAN)
            spans[is_flat] = FLAT_SPAN
            reference[:] = scored.max(axis=0) + REFERENCE_MARGIN * spans
        return not np.isnan(reference).any()

    def _score(self, rows: _Rows) -> _Score:
        return rows.violations[0], -hypervolume(rows.costs, self._run_state.reference)

    def _consider(self, rows: _Rows) -> None:
        """A later front wins a tie, for one that is still beyond the reference has no volume."""
        if self._has_reference(rows):
            rows = rows.least_violating()
            if len(rows.costs) and (score := self._score(rows)) <= self._record:
                self._keep(rows.nondominated(), score)

    def _merge(self, scored: int) -> None:
        front = self._run_state.front
        held = _rows(front, front.size)._replace(violations=np.full(front.size, self._record[0]))
        rows = _Rows(*map(np.concatenate, zip(held, _rows(self._batch, scored), strict=True)))
        if not (self._has_reference(rows) and (rows.violations < np.inf).any()):
            return
        rows, room = rows.least_violating().nondominated(), len(front.genomes)
        if len(rows.costs) <= room:
            # Nothing is lost, so only rounding could lower the volume.
            self._keep(rows, min(self._score(rows), self._record))
            return
        rows = rows.chosen(thin(extents_of(rows.costs), room, 0, 0.0) >= 0)
        # Seen from the first generation's distant reference, an outlier outweighs all real gains.
        if (score := self._score(rows)) <= self._record or not self._has_given_reference:
            self._keep(rows, score)

    def _keep(self, rows: _Rows, score: _Score) -> None:
        run_state, front = self._run_state, self._run_state.front
        last_gain = run_state.violation_at_last_gain, run_state.cost_at_last_gain
        is_gain = score < min(self._record, last_gain)
        rows = rows.chosen(rows.costs[:, 0].argsort(kind="stable"))
        size = front.size = len(rows.costs)
        front.genomes[:size], front.costs[:size] = rows.genomes, rows.costs
        run_state.best.violations[0], run_state.best.costs[0, 0] = score
        if is_gain:
            enter_improvement(self._logbook, run_state)
