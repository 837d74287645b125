"""With several objectives, a run's best is the front with the largest hypervolume."""

from pathlib import Path
from typing import Any

import moocore
import numpy as np

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.compiled.callbacks import Callback, call_back, callback_to
from evorun.engine.context import UNSCORED
from evorun.engine.logbook import Logbook, enter_improvement
from evorun.engine.population import Population
from evorun.engine.run_state import RunState
from evorun.records.files import csv_text

FRONT_FILE = "front.csv"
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
def _update_by_callback(callback: Callback) -> None:
    call_back(callback, 0, 0)


@kernel
def _update_nothing(_: Struct) -> None:
    pass


def no_front() -> Routine:
    return Routine(_update_nothing, Struct()).link()


class FrontArchive:
    """Keeps the Pareto front with the largest hypervolume so far."""

    def __init__(self, run_state: RunState, logbook: Logbook) -> None:
        self._run_state, self._logbook = run_state, logbook

    def routine(self, group: Population) -> Routine:
        return Routine(_update_by_callback, callback_to(lambda *_: self.consider(group))).link()

    def consider(self, group: Population) -> None:
        """A later front wins a tie, for one that is still beyond the reference has no volume."""
        best, front = self._run_state.best, self._run_state.front
        violations = group.violations[: group.size]
        if (violation := violations.min(initial=np.inf)) == np.inf:
            return
        members = np.flatnonzero(violations == violation)
        if np.isnan(reference := self._run_state.reference).any():
            scored = group.costs[: group.size][group.costs[: group.size, 0] < UNSCORED]
            if len(scored) == 0:
                return
            reference[:] = scored.max(axis=0) + REFERENCE_MARGIN * np.ptp(scored, axis=0).clip(1e-9)
        score = violation, -hypervolume(group.costs[members], reference)
        record = best.violations[0], best.costs[0, 0]
        if score > record:
            return
        members = members[moocore.is_nondominated(group.costs[members])]
        members = members[group.costs[members, 0].argsort(kind="stable")]
        size = front.size = len(members)
        front.genomes[:size], front.costs[:size] = group.genomes[members], group.costs[members]
        best.violations[0], best.costs[0, 0] = score
        if score < record:
            enter_improvement(self._logbook, self._run_state)
