"""evorun resume DIR [KEY=VALUE ...]"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from evorun.cli.compose import compose
from evorun.cli.execute import Job, execute
from evorun.cli.experiment_file import load_experiment
from evorun.cli.layers import Layer, is_path_key, layer_of, leaves, overlay, section
from evorun.cli.overrides import combinations, parse_overrides
from evorun.cli.plan import LoadedProblems, Plan, make_plan
from evorun.cli.progress import say
from evorun.errors import InputError
from evorun.records.checkpoint import read_checkpoint
from evorun.records.folder import RunFolder, exclusive_use
from evorun.records.study import exclusive_study, members_of

BUDGETS = ("evaluations", "generations", "seconds")


def _changes(words: list[str]) -> Layer:
    changes = layer_of(combinations(parse_overrides(words, multirun=False))[0])
    for key, _ in leaves(changes):
        moved_input = is_path_key(key) and key != "output"
        if not (key.startswith("termination.") or key in ("workers", "report") or moved_input):
            raise InputError(
                f"{key.removesuffix('.name')} cannot change in a resumed run. Only termination, "
                "workers, report and the place of an input file can."
            )
    return changes


def _lift_spent_budgets(saved: Layer, changes: Layer, summary: dict[str, Any]) -> None:
    """A run that is given a new budget of one kind must not stop at once on a spent one."""
    renewed, termination = section(changes, "termination"), section(saved, "termination")
    if any(renewed.get(budget) for budget in BUDGETS):
        for budget in set(BUDGETS) - renewed.keys():
            if termination.get(budget) and summary[budget] >= float(termination[budget]):
                termination[budget] = None


def _check_continues(
    folder: RunFolder, plan: Plan, summary: dict[str, Any], changes: Layer
) -> None:
    then, now = dict(summary["inputs"]), plan.provenance(plan.options.seed).identity
    for path in folder.checkpoints:
        # The run itself reports a damaged checkpoint.
        with suppress(ValueError):
            then |= read_checkpoint(path).identity
            break
    for key, value in then.items():
        if now.get(key) != value:
            was = "a file with other contents" if key in summary["inputs"] else value
            raise InputError(f"{key} has changed: {folder.path} began with {was}. Put it back.")
    for budget in {"evaluations", "generations"} & section(changes, "termination").keys():
        limit = getattr(plan.experiment.termination, budget)
        if limit and limit < summary[budget]:
            raise InputError(
                f"termination.{budget}={limit} is less than the {summary[budget]} that "
                f"{folder.path} has already spent."
            )


def resume(path: Path, words: list[str]) -> int:
    changes = _changes(words)
    loaded: LoadedProblems = {}
    jobs, members = [], members_of(path)
    for member in members:
        summary = member.folder.read_summary()
        if summary and summary["status"] == "completed" and "termination" not in changes:
            continue
        saved = load_experiment(member.folder.config)
        if summary:
            _lift_spent_budgets(saved, changes, summary)
        plan = make_plan(compose(overlay(saved, changes)), loaded)
        if summary:
            _check_continues(member.folder, plan, summary, changes)
        jobs.append(Job(plan, plan.options.seed, member.folder))
    if not jobs:
        say("Nothing is left to run. To go on, add a budget such as termination.evaluations=1e7.")
        return execute(path, [], report=changes.get("report") is True)
    with exclusive_study(path):
        for job in jobs if changes else ():
            with exclusive_use(job.folder.path):
                job.folder.write_config(job.plan.config)
    return execute(path, jobs, jobs[0].plan.options.report)
