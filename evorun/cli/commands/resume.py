"""evorun resume DIR [KEY=VALUE ...]"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from evorun.cli.compose import compose
from evorun.cli.execute import Work, conclude, execute
from evorun.cli.experiment_file import load_experiment
from evorun.cli.launchers import choose_launcher
from evorun.cli.layers import Layer, is_path_key, layer_of, overlay, section
from evorun.cli.overrides import combinations, parse_overrides
from evorun.cli.plan import LoadedProblems, Plan, make_plan
from evorun.cli.text import say
from evorun.errors import InputError
from evorun.inputs.text import read_text
from evorun.inputs.yaml_file import MAX_BYTES
from evorun.records.checkpoint import read_checkpoint
from evorun.records.folder import RunFolder, exclusive_use
from evorun.records.study import Member, Recipe, Summary, exclusive_study, members_of
from evorun.settings import leaves

BUDGETS = ("evaluations", "generations", "seconds")
CHANGEABLE = ("termination", "workers", "report", "fail_fast", "hydra")


def _changes(words: list[str]) -> Layer:
    changes = layer_of(combinations(parse_overrides(words, multirun=False))[0])
    for key, _ in leaves(changes):
        moved_input = (is_path_key(key) and key != "output") or key == "problem.cluster"
        if not (key.partition(".")[0] in CHANGEABLE or moved_input):
            raise InputError(
                f"{key.removesuffix('.name')} cannot change in a resumed run. Only termination, "
                "workers, report, fail_fast, the launcher and the place of an input file can."
            )
    return changes


def _spent_budgets(saved: Layer, changes: Layer, summary: Summary) -> tuple[str, ...]:
    """A run that is given a new budget of one kind must not stop at once on a spent one."""
    renewed, limits = section(changes, "termination"), section(saved, "termination")
    if not any(renewed.get(budget) for budget in BUDGETS):
        return ()
    kept = [budget for budget in BUDGETS if budget not in renewed and limits.get(budget)]
    return tuple(budget for budget in kept if summary[budget] >= float(limits[budget]))


class _Replanner:
    """Plans runs from their saved configs, once for all that differ only in their seed."""

    def __init__(self, changes: Layer) -> None:
        self.plans: dict[Any, tuple[Plan, Recipe]] = {}
        self._changes = changes
        self._saved: dict[str, Layer] = {}
        self._loaded: LoadedProblems = {}

    def plan(self, folder: RunFolder, summary: Summary | None) -> tuple[Plan, Member]:
        text = read_text(folder.config, MAX_BYTES)
        seed = re.search(r"^seed: (\d{1,18})\n\Z", text, re.MULTILINE)
        shared = text[: seed.start()] if seed else text
        if shared not in self._saved:
            self._saved[shared] = load_experiment(folder.config)
        saved = self._saved[shared]
        spent = _spent_budgets(saved, self._changes, summary) if summary else ()
        if (shared, spent) not in self.plans:
            changes = overlay(self._changes, layer_of({"termination": dict.fromkeys(spent)}))
            plan = make_plan(compose(overlay(saved, changes)), self._loaded, folder)
            self.plans[shared, spent] = plan, plan.recipe({})
        plan, recipe = self.plans[shared, spent]
        return plan, Member(folder, int(seed[1]) if seed else plan.options.seed, recipe)


def _check_continues(member: Member, plan: Plan, summary: Summary, changes: Layer) -> None:
    folder = member.folder
    then, now = dict(summary["inputs"]), plan.provenance(member.seed).identity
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


def _record_changes(members: list[Member]) -> None:
    """Each run is marked unfinished first, so that a kill cannot pass it off as extended."""
    for member in members:
        with exclusive_use(member.folder.path):
            summary = member.summary()
            status = "waiting" if summary["status"] == "waiting" else "interrupted"
            fingerprint = member.recipe.summary["fingerprint"]
            member.folder.write_summary(summary | {"status": status, "fingerprint": fingerprint})
            member.folder.write_config(member.recipe.config, member.seed)


def resume(path: Path, words: list[str]) -> int:
    changes = _changes(words)
    launcher = choose_launcher(changes.get("hydra"))
    replanner, left = _Replanner(changes), []
    with exclusive_study(path):
        for member in members_of(path):
            summary = member.summary() if member.recipe.summary else member.folder.read_summary()
            if summary and summary["status"] == "completed" and "termination" not in changes:
                continue
            member.make_folder()
            plan, replanned = replanner.plan(member.folder, summary)
            if summary:
                _check_continues(replanned, plan, summary, changes)
            left.append(replanned)
        plans = [plan for plan, _ in replanner.plans.values()]
        if not left:
            say(
                "Nothing is left to run. To go on, add a budget, as in termination.evaluations=1e7."
            )
        _record_changes(left if changes else [])
        work = Work(path, left, plans, launcher)
        report = plans[0].options.report if left else changes.get("report") is True
        return conclude(work, execute(work), report).status
