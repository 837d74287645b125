"""evorun resume DIR [KEY=VALUE ...]"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from evorun.cli.text import say
from evorun.config.compose import compose
from evorun.config.experiment_file import experiment_layer
from evorun.config.launchers import choose_launcher
from evorun.config.layers import DEPENDS_ON, Layer, is_path_key, layer_of, overlay, section
from evorun.config.overrides import combinations, parse_overrides
from evorun.config.plan import LoadedProblems, Plan, make_plan
from evorun.engine.resuming import refusing_other_layouts, require_usable_checkpoint
from evorun.errors import InputError
from evorun.inputs.text import read_text
from evorun.inputs.yaml_file import MAX_BYTES, parse_yaml
from evorun.records.checkpoint import read_checkpoint
from evorun.records.folder import exclusive_use
from evorun.records.study import Member, RunSpec, Summary, exclusive_study, members_of
from evorun.settings import leaves
from evorun.study.execute import Work, conclude, execute
from evorun.study.staleness import (
    changed_files,
    describe_change,
    on_the_same_problems,
    other_makers,
    require_current,
)

BUDGETS = ("evaluations", "generations", "seconds")
CHANGEABLE = ("termination", "workers", "report", "fail_fast", "accept_changes", "hydra")
PLACES = ("problem.cluster", DEPENDS_ON)
NOT_CODE = re.compile(r"(^initial|[._]file)$")
HOW_TO_GO_ON = (
    "Undo the change and resume, or start a new run; initial=FILE starts it from saved designs. "
    "If the change does not matter, add accept_changes=true."
)


def _changes(words: list[str]) -> Layer:
    changes = layer_of(combinations(parse_overrides(words, multirun=False))[0])
    for key, _ in leaves(changes):
        moved_input = (is_path_key(key) and key != "output") or key in PLACES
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
        self.plans: dict[Any, tuple[Plan, RunSpec]] = {}
        self._changes = changes
        self._saved: dict[str, Layer] = {}
        self._loaded: LoadedProblems = {}

    def plan(self, member: Member, summary: Summary | None) -> tuple[Plan, Member]:
        folder = member.folder
        has_begun = folder.config.exists()
        text = read_text(folder.config, MAX_BYTES) if has_begun else member.spec.config
        seed = re.search(r"^seed: (\d{1,18})\n\Z", text, re.MULTILINE)
        shared = text[: seed.start()] if seed else text
        if shared not in self._saved:
            self._saved[shared] = experiment_layer(
                folder.config, parse_yaml(folder.config, text), []
            )
        saved = self._saved[shared]
        spent = _spent_budgets(saved, self._changes, summary) if summary else ()
        recorded = tuple(summary["inputs"]) if summary else ()
        if (key := (shared, spent, recorded)) not in self.plans:
            changes = overlay(self._changes, layer_of({"termination": dict.fromkeys(spent)}))
            plan = make_plan(compose(overlay(saved, changes)), self._loaded, folder)
            plan = plan.without_imports(but=recorded) if summary else plan
            self.plans[key] = plan, plan.spec({})
        plan, spec = self.plans[key]
        own_seed = int(seed[1]) if seed else plan.options.seed if has_begun else member.seed
        return plan, Member(folder, own_seed, spec)


def _check_continues(member: Member, plan: Plan, summary: Summary, changes: Layer) -> None:
    folder = member.folder
    for key in changed_files(plan, summary):
        if NOT_CODE.search(key):
            raise InputError(f"{describe_change(key, plan, folder, summary)} Put it back.")
        if not plan.options.accept_changes:
            raise InputError(f"{describe_change(key, plan, folder, summary)}\n{HOW_TO_GO_ON}")
    now = plan.provenance(member.seed).identity
    for path in folder.checkpoints:
        # The run itself reports a damaged checkpoint.
        with suppress(ValueError), refusing_other_layouts(path):
            for key, was in read_checkpoint(path).identity.items():
                if now.get(key) != was and not str(was).startswith("sha256:"):
                    raise InputError(
                        f"{key} has changed: {folder.path} began with {was}. Put it back."
                    )
            break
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
        member.make_folder()
        with exclusive_use(member.folder.path):
            summary = member.summary()
            status = "waiting" if summary["status"] == "waiting" else "interrupted"
            identity = {key: member.spec.summary[key] for key in ("fingerprint", "inputs")}
            if identity["inputs"] != summary["inputs"]:
                member.folder.log("Going on with changed files, as accept_changes asks.")
            member.folder.write_summary(summary | identity | {"status": status})
            member.folder.write_config(member.spec.config, member.seed)


def resume(path: Path, words: list[str]) -> int:
    changes = _changes(words)
    launcher = choose_launcher(changes.get("hydra"))
    replanner = _Replanner(changes)
    pending: list[tuple[Plan, Member]] = []
    with exclusive_study(path):
        summaries, finished = [], []
        for member in members_of(path):
            summary = member.summary() if member.spec.summary else member.folder.read_summary()
            summaries += [summary] if summary else []
            if summary and summary["status"] == "completed" and "termination" not in changes:
                finished.append(member)
                continue
            pending.append(replanner.plan(member, summary))
            if summary:
                _check_continues(pending[-1][1], pending[-1][0], summary, changes)
        left = [member for _, member in pending]
        plans = [plan for plan, _ in replanner.plans.values()]
        if not left:
            say(
                "Nothing is left to run. To go on, add a budget, as in termination.evaluations=1e7."
            )
        else:
            require_current([*pending, *on_the_same_problems(finished, plans)], HOW_TO_GO_ON)
            for plan, member in {plan.fingerprint: (plan, m) for plan, m in pending}.values():
                require_usable_checkpoint(plan.experiment, member.seed, member.folder)
            for note in other_makers(summaries, left[0].spec.summary):
                say(note)
        _record_changes(left if changes else [])
        work = Work(path, left, plans, launcher)
        report = plans[0].options.report if left else changes.get("report") is True
        return conclude(work, execute(work), report).status
