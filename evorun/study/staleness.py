"""Whether the results in a run folder still hold, before a command builds on them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from evorun.analysis.cautions import made_with
from evorun.compiled import Array
from evorun.config.layers import section
from evorun.config.plan import Plan
from evorun.engine.context import ObjectiveError
from evorun.engine.fronts import saved_objectives
from evorun.engine.interfaces import Problem
from evorun.engine.protocols import RecordsEvaluations, make_changes
from evorun.engine.recheck import NOISY, ROUNDING_NEAR_ZERO, Figures, Recheck, figures_of, recheck
from evorun.engine.run import VERSIONS
from evorun.engine.scoring import objective_sign, score_points
from evorun.errors import InputError
from evorun.records.files import read_record
from evorun.records.folder import RunFolder, config_in
from evorun.records.sources import differences, saved_copy
from evorun.records.study import PlannedRun, RunSpec, Summary
from evorun.study.monitor import Say


def changed_files(plan: Plan, summary: Summary) -> list[str]:
    return [key for key, digest in summary["inputs"].items() if plan.inputs.get(key) != digest]


def describe_change(key: str, plan: Plan, folder: RunFolder, summary: Summary) -> str:
    path, copy = plan.files.get(key), saved_copy(folder.path, summary["inputs"][key])
    kept = f" The earlier version is {copy}." if copy else ""
    state = f"{path} is not the file" if path else "it is missing, and is a file"
    return f"{key} has changed: {state} that {folder.path} began with.{kept}"


def _saved_best(problem: Problem, folder: RunFolder) -> tuple[Array, Figures] | None:
    """Also brings a problem that changes during a run to where it was then."""
    if not folder.solution.exists():
        return None
    best = read_record(folder.solution, "solution", "best_fitness", "violation")
    make_changes(problem, 0, best.get("changes", 0))
    if problem.objectives == 1:
        margins = best.get("details", {}).get("margins", {})
        known = {name: margin for name, margin in margins.items() if margin is not None}
        figures = figures_of([best["best_fitness"]], best["violation"], known)
        return problem.point(best["solution"]), figures
    if not best["solution"] or best["violation"]:
        return None
    row = saved_objectives(folder.best, problem.objectives)
    return problem.point(best["solution"][0]), figures_of(row[0].tolist(), 0.0, {})


def _evaluate(problem: Problem, point: Array, seed: int) -> Figures:
    if isinstance(problem, RecordsEvaluations):
        return problem.evaluate_afresh(point, seed)
    scored = score_points(problem, [point])
    objectives, violation = objective_sign(problem) * scored.costs[0], float(scored.violations[0])
    return figures_of(objectives.tolist(), violation, {}) if violation < np.inf else {}


def _scale(folder: RunFolder) -> float:
    """The run's first score, since an objective's values may all be tiny."""
    with suppress(ValueError):
        return min(1.0, abs(float(folder.first_improvement().get("best_fitness") or 0)))
    return 0.0


def _recheck_run(plan: Plan, run: PlannedRun, say: Say) -> Recheck | None:
    """None if the run has recorded nothing."""
    problem, folder = plan.experiment.problem.for_one_run(run.seed), run.folder
    own = problem.recorded_evaluation(folder) if isinstance(problem, RecordsEvaluations) else None
    try:
        if not (recorded := own or _saved_best(problem, folder)):
            return None
        if not problem.traits.repeatable:
            return Recheck(is_noisy=True)
        point, figures = recorded
        if problem.traits.costly:
            say(f"Evaluating the best design of {folder.path} again, to check that it still holds.")
        least = ROUNDING_NEAR_ZERO * _scale(folder)
        tolerance = {name: least for name in figures if name.startswith("objective")}
        return recheck(figures, lambda seed: _evaluate(problem, point, seed), tolerance)
    except (ValueError, ObjectiveError) as error:
        return Recheck(f"it fails now ({str(error).splitlines()[-1]})")


def on_the_same_problems(
    runs: list[PlannedRun], plans: list[Plan]
) -> Iterator[tuple[Plan, PlannedRun]]:
    """The runs of a study that the planned ones will be compared with, whatever their method."""
    distinct = {plan.problem_identity: plan for plan in plans}.values()
    configs = {plan.fingerprint: plan.config for plan in plans}
    matching: dict[RunSpec, list[Plan]] = {}
    for run in runs:
        if (spec := run.spec) not in matching:
            # Of a configuration that is not planned now, study.json has the only record.
            config = configs.get(spec.fingerprint) or config_in(spec.config)
            problem = section(config, "problem")
            matching[spec] = [p for p in distinct if p.has_problem(problem, spec.summary)]
        yield from ((plan, run) for plan in matching[spec])


def require_current(pairs: Iterable[tuple[Plan, PlannedRun]], remedy: str, say: Say) -> None:
    """One recorded design is evaluated again for each problem, outside any budget."""
    checked, is_noisy = set(), False
    for plan, run in pairs:
        summary = run.folder.read_summary()
        if summary is None or plan.options.accept_changes:
            continue
        # No checksum covers all that a user's code reads, or how another version read a file.
        case = plan.problem_identity, summary["versions"]["evorun"]
        if case in checked or not (plan.has_users_objective or case[1] != VERSIONS["evorun"]):
            continue
        if (found := _recheck_run(plan, run, say)) is None:
            continue
        checked.add(case)
        is_noisy |= found.is_noisy
        if found.mismatch:
            raise InputError(
                f"The objective has changed since {run.folder.path} was run. Its best design "
                f"was evaluated again, and {found.mismatch}.\n{remedy}"
            )
    if is_noisy:
        say(NOISY)


def version_notes(
    summaries: Iterable[Summary], now: Summary, subject: str = "Earlier results here were"
) -> Iterator[str]:
    """Of the runs that a command takes over, those that it would not have made in the same way."""
    current = made_with(now)
    made = (made_with(summary) for summary in summaries if summary["evaluations"])
    others = {(what, by): None for each in made for what, by in each.items() if by != current[what]}
    for what, by in others:
        yield f"{subject} made with {what} {by}, and this is {current[what]}."


def replay_notes(config: Path, plan: Plan) -> Iterator[str]:
    """If the config is that of a run, why running it now may give another result."""
    folder = RunFolder(config.parent)
    with suppress(InputError):
        if config.name != folder.config.name or not (summary := folder.read_summary()):
            return
        for key in filter(plan.files.__contains__, changed_files(plan, summary)):
            copy = saved_copy(folder.path, summary["inputs"][key])
            lines = differences(copy, plan.files[key]) if copy else []
            yield "\n  ".join([describe_change(key, plan, folder, summary), *lines])
        yield from version_notes([summary], plan.spec({}).summary, f"{folder.path} was")


def replay_difference(config: Path, replay: RunFolder) -> str | None:
    """For the same settings, seed and files, where the result is another all the same."""
    folder = RunFolder(config.parent)
    with suppress(InputError):
        then, now = folder.read_summary(), replay.read_summary()
        if not (then and now and config.name == folder.config.name):
            return None
        alike = all(then[key] == now[key] for key in ("fingerprint", "seed", "status"))
        if alike and now["status"] == "completed" and then["best_fitness"] != now["best_fitness"]:
            return (
                f"This replay's best fitness is {now['best_fitness']}, but that of {folder.path} "
                f"is {then['best_fitness']}. The settings are the same, so the objective or "
                "something that it reads has changed, or it is noisy."
            )
    return None
