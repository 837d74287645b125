"""How runs got on over time: convergence, success and running time (Hansen et al. 2021, COCO)."""

import io
from dataclasses import dataclass

import numpy as np

from evorun.analysis.study import Cell, Numbers, StudiedRun, quantiles
from evorun.errors import InputError
from evorun.records.logs import sampled_log

PRECISION = 1e-8
TARGETS = 51
# How far above a known optimum COCO's easiest target lies.
WIDEST_GAP = 1e2
CURVE_POINTS = 100
RUNS_FOR_SCALE = 20
CLOCK_ROWS = 50
QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Trajectory:
    """A run's feasible best so far, at each of its improvements."""

    evaluations: Numbers
    costs: Numbers

    def costs_at(self, evaluations: Numbers) -> Numbers:
        return np.append(np.inf, self.costs)[self.evaluations.searchsorted(evaluations, "right")]

    def first_hits(self, targets: Numbers) -> Numbers:
        """The evaluations that each target took. Infinite if it was never reached."""
        # On a problem that changes, only what came after the last setback stands.
        kept = slice(np.flatnonzero(np.diff(self.costs, prepend=-np.inf) > 0).max(initial=0), None)
        return np.append(self.evaluations[kept], np.inf)[(-self.costs[kept]).searchsorted(-targets)]


def _columns(run: StudiedRun, name: str, source: io.BytesIO, wanted: tuple[int, ...]) -> Numbers:
    try:
        return np.loadtxt(source, delimiter=",", skiprows=1, usecols=wanted, ndmin=2).T
    except ValueError as error:
        raise InputError(f"{run.folder.path / name} cannot be read: {error}") from error


def read_trajectory(run: StudiedRun, sign: float) -> Trajectory:
    if run.is_noisy:
        # Every earlier row is a lucky draw, so the run has no result until it ends.
        ended = np.array([[run.summary["evaluations"], sign * run.summary["best_fitness"]]])
        counts = bool(run.summary["feasible"] and run.summary.get("fresh_draws"))
        return Trajectory(*ended[:counts].T)
    source = io.BytesIO((run.folder.path / "improvements.csv").read_bytes())
    evaluations, fitness, violations = _columns(run, "improvements.csv", source, (0, 1, 2))
    return Trajectory(evaluations[violations == 0], sign * fitness[violations == 0])


def evaluations_by(run: StudiedRun, seconds: Numbers) -> Numbers:
    source = sampled_log(run.folder.path / "generations.csv", CLOCK_ROWS)
    evaluations, clock = _columns(run, "generations.csv", source, (1, 2))
    return np.interp(seconds, np.append(0, clock), np.append(0, evaluations))


def expected_running_time(hits: Numbers, spent: Numbers) -> float:
    """All evaluations spent before success, in failed runs too, for each success."""
    successes = np.isfinite(hits).sum()
    return float(np.minimum(hits, spent).sum() / successes) if successes else np.inf


def computational_effort(hits: Numbers) -> float:
    """Koza (1992): the fewest evaluations, in runs of one length, for a 99% chance of success."""
    lengths = np.sort(hits[np.isfinite(hits)])
    failures = 1 - np.arange(1, len(lengths) + 1) / len(hits)
    runs = np.ceil(np.log(0.01) / np.log(np.maximum(failures, 0.01)) - 1e-9)
    return float((lengths * runs).min(initial=np.inf))


@dataclass(frozen=True)
class Targets:
    """What counts as success on one problem, as costs."""

    success: float
    origin: str
    # The ECDF's targets, from easy to hard.
    ecdf: Numbers


def _ecdf_targets(cells: list[Cell], floor: float, floor_is_optimum: bool) -> Numbers:
    runs = [run for cell in cells for run in cell.runs]
    sampled = runs[:: max(1, len(runs) // RUNS_FOR_SCALE)]
    starts = np.concatenate([read_trajectory(run, cells[0].sign).costs[:1] for run in sampled])
    finals = np.concatenate([cell.costs for cell in cells])
    gaps = np.concatenate([finals[np.isfinite(finals)], starts]) - floor
    if floor_is_optimum and (gaps != gaps.round()).any():
        return floor + np.geomspace(WIDEST_GAP, PRECISION, TARGETS)
    if not (gaps > 0).any():
        return np.full(TARGETS, floor)
    widest = max(float(np.median(starts - floor)) if len(starts) else 0.0, gaps[gaps > 0].min())
    narrowest = max(gaps[gaps > 0].min(), widest * PRECISION / WIDEST_GAP)
    return floor + np.append(np.geomspace(widest, narrowest, TARGETS - 1), 0.0)


def targets_of(cells: list[Cell], chosen: float | None) -> Targets:
    """The target that was asked for; or the runs' own; or the optimum; or the best of any run."""
    sign, optimum = cells[0].sign, cells[0].runs[0].summary["optimum"]
    found = min(float(cell.costs.min()) for cell in cells)
    floor = sign * optimum if optimum is not None else found if found < np.inf else 0.0
    ecdf_targets = _ecdf_targets(cells, floor, optimum is not None)
    own = [cell.setup.settings.get("termination.target") for cell in cells]
    if stops := [sign * target for target in own if target is not None]:
        # A run that has stopped at its target has not failed the harder ones.
        ecdf_targets = np.unique(np.maximum(ecdf_targets, max(stops)))[::-1]
    if chosen is not None:
        return Targets(sign * chosen, "chosen", ecdf_targets)
    if stops:
        return Targets(max(stops), "termination.target", ecdf_targets)
    if optimum is not None:
        return Targets(floor + PRECISION, "optimum", ecdf_targets)
    return Targets(floor + PRECISION * min(1.0, abs(floor)), "best found", ecdf_targets)


@dataclass(frozen=True)
class ConvergenceCurve:
    """The quartiles of a cell's best costs so far, a row for each, at these moments."""

    moments: Numbers
    quartiles: Numbers


@dataclass(frozen=True)
class Runtimes:
    """How fast the runs of one cell converged and reached their targets."""

    targets: Targets
    # The evaluations that each run took to reach the target, and each of the ECDF's targets.
    hits: Numbers
    ecdf_hits: Numbers
    by_evaluations: ConvergenceCurve
    by_seconds: ConvergenceCurve | None
    # The median cost when the quickest method's median run had ended.
    cost_in_equal_time: float


def _cell_runtimes(
    cell: Cell, targets: Targets, evaluations: Numbers, seconds: Numbers
) -> Runtimes:
    hits, curves, timed = [], [], []
    for run in cell.runs:
        trajectory = read_trajectory(run, cell.sign)
        hits.append(trajectory.first_hits(np.append(targets.success, targets.ecdf)))
        curves.append(trajectory.costs_at(evaluations))
        if len(seconds):
            timed.append(trajectory.costs_at(evaluations_by(run, seconds)))
    by_seconds, in_equal_time = None, np.nan
    if timed:
        quartiles = quantiles(np.array(timed), QUARTILES)
        by_seconds = ConvergenceCurve(seconds[1:], quartiles[:, 1:])
        in_equal_time = max(quartiles[1, 0], cell.target_cost)
    by_evaluations = ConvergenceCurve(evaluations, quantiles(np.array(curves), QUARTILES))
    table = np.array(hits)
    return Runtimes(targets, table[:, 0], table[:, 1:], by_evaluations, by_seconds, in_equal_time)


def runtimes_on(
    cells: list[Cell], chosen_target: float | None, timed: bool
) -> dict[Cell, Runtimes]:
    """For the cells of one problem. Each log is read once and not kept."""
    targets = targets_of(cells, chosen_target)
    spent = max(cell.column("evaluations").max() for cell in cells)
    evaluations = np.unique(np.linspace(1, spent, CURVE_POINTS).round())
    seconds = np.zeros(0)
    if timed:
        taken = [cell.column("seconds") for cell in cells]
        shortest, longest = min(map(np.median, taken)), max(map(np.max, taken))
        seconds = np.append(shortest, np.geomspace(shortest / 30, longest, CURVE_POINTS))
    return {cell: _cell_runtimes(cell, targets, evaluations, seconds) for cell in cells}


def ecdf(runtimes: list[Runtimes], evaluations: Numbers) -> Numbers:
    """The share of targets reached by each moment: a mean over runs, then over problems."""
    shares = [
        np.sort(each.ecdf_hits, axis=None).searchsorted(evaluations, "right") / each.ecdf_hits.size
        for each in runtimes
    ]
    return np.array(np.mean(shares, axis=0))
