"""With several objectives, a run's best is the front with the largest hypervolume."""

from pathlib import Path
from typing import Any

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
# Past this, the exact volume takes exponential time, and a fixed set of directions estimates it.
MAX_EXACT_OBJECTIVES = 5
ESTIMATE_DIRECTIONS = 2048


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


def _rows(group: Population, size: int) -> tuple[Array, Array, Array]:
    return group.genomes[:size], group.costs[:size], group.violations[:size]


class FrontArchive:
    """Keeps the Pareto front with the largest hypervolume so far.

    From the method's `archive_start` on, every batch is merged into that front. Until then, it is
    the best of the populations, which are already thinned by the method's own rule.
    """

    def __init__(
        self, run_state: RunState, logbook: Logbook, algorithm: Algorithm, state: AlgorithmState
    ) -> None:
        self._run_state, self._logbook, self._algorithm = run_state, logbook, algorithm
        self._batch, self._population = state.batch, state.population

    def routine(self) -> Routine:
        return python_step(callback_to(lambda *_: self._end_generation()))

    def _end_generation(self) -> None:
        if self._run_state.evaluations >= self._algorithm.archive_start:
            self._merge(self._batch.size)
        else:
            self._consider(*_rows(self._population, self._population.size))

    def close(self) -> None:
        """Take in what is scored of a generation that the run ends in."""
        if self._run_state.pending and (self._algorithm.archive_size or self._population.size == 0):
            self._merge(self._run_state.scored)

    def _merge(self, scored: int) -> None:
        front = self._run_state.front
        genomes, costs, _ = _rows(front, front.size)
        held = genomes, costs, np.full(front.size, self._run_state.best.violations[0])
        self._consider(*map(np.concatenate, zip(held, _rows(self._batch, scored), strict=True)))

    def _consider(self, genomes: Array, costs: Array, violations: Array) -> None:
        """A later front wins a tie, for one that is still beyond the reference has no volume."""
        best, front = self._run_state.best, self._run_state.front
        if (violation := violations.min(initial=np.inf)) == np.inf:
            return
        members = np.flatnonzero(violations == violation)
        if np.isnan(reference := self._run_state.reference).any():
            if len(scored := costs[costs[:, 0] < UNSCORED]) == 0:
                return
            reference[:] = scored.max(axis=0) + REFERENCE_MARGIN * np.ptp(scored, axis=0).clip(1e-9)
        if len(members) > len(self._population.genomes):
            members = members[moocore.is_nondominated(costs[members])]
        if len(members) > (room := len(front.genomes)):
            members = members[thin(extents_of(costs[members]), room, 0, 0.0) >= 0]
        score = violation, -hypervolume(costs[members], reference)
        record = best.violations[0], best.costs[0, 0]
        if score > record:
            return
        members = members[moocore.is_nondominated(costs[members])]
        members = members[costs[members, 0].argsort(kind="stable")]
        size = front.size = len(members)
        front.genomes[:size], front.costs[:size] = genomes[members], costs[members]
        best.violations[0], best.costs[0, 0] = score
        if score < record:
            enter_improvement(self._logbook, self._run_state)
