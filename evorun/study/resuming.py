"""Finding the runs of a folder that can go on, and refusing those that no longer match it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evorun.config.launchers import choose_launcher
from evorun.config.layers import Layer, section
from evorun.config.plan import Plan
from evorun.config.saved import ResumePlanner
from evorun.engine.resuming import refusing_other_layouts, require_usable_checkpoint
from evorun.errors import InputError
from evorun.records.checkpoint import read_checkpoint
from evorun.records.folder import exclusive_use
from evorun.records.study import PlannedRun, Summary, exclusive_study, runs_of
from evorun.study.execute import PendingRuns
from evorun.study.monitor import Say
from evorun.study.staleness import (
    changed_files,
    describe_change,
    on_the_same_problems,
    require_current,
    version_notes,
)

NOT_CODE = re.compile(r"(^initial|[._]file)$")
HOW_TO_GO_ON = (
    "Undo the change and resume, or start a new run; initial=FILE starts it from saved designs. "
    "If the change does not matter, add accept_changes=true."
)


def _check_continues(run: PlannedRun, plan: Plan, summary: Summary, changes: Layer) -> None:
    folder = run.folder
    for key in changed_files(plan, summary):
        if NOT_CODE.search(key):
            raise InputError(f"{describe_change(key, plan, folder, summary)} Put it back.")
        if not plan.options.accept_changes:
            raise InputError(f"{describe_change(key, plan, folder, summary)}\n{HOW_TO_GO_ON}")
    now = plan.provenance(run.seed).identity
    for path in folder.checkpoints:
        # The run itself reports a damaged checkpoint.
        with suppress(ValueError), refusing_other_layouts(path):
            for key, was in read_checkpoint(path).identity.items():
                if now.get(key) != was and not str(was).startswith("sha256:"):
                    raise InputError(
                        f"{key} has changed: {folder.path} began with {was}. Put it back."
                    )
            break
    limits = plan.experiment.termination
    budgets = {"evaluations": limits.evaluations, "generations": limits.generations}
    for budget, limit in budgets.items():
        if budget in section(changes, "termination") and limit and limit < summary[budget]:
            raise InputError(
                f"termination.{budget}={limit} is less than the {summary[budget]} that "
                f"{folder.path} has already spent."
            )


def _record_changes(runs: list[PlannedRun]) -> None:
    """Each run is marked unfinished first, so that a kill cannot pass it off as extended."""
    for run in runs:
        run.make_folder()
        with exclusive_use(run.folder.path):
            summary = run.summary()
            status = "waiting" if summary["status"] == "waiting" else "interrupted"
            identity = {key: run.spec.summary[key] for key in ("fingerprint", "inputs")}
            if identity["inputs"] != summary["inputs"]:
                run.folder.log("Going on with changed files, as accept_changes asks.")
            run.folder.write_summary(summary | identity | {"status": status})
            run.folder.write_config(run.spec.config, run.seed)


@contextmanager
def resuming(path: Path, changes: Layer, say: Say) -> Iterator[PendingRuns]:
    """A study stays locked inside the block. Nothing is written until every run is accepted."""
    launcher, planner = choose_launcher(changes.get("hydra")), ResumePlanner(changes)
    with exclusive_study(path):
        unfinished: list[tuple[Plan, PlannedRun]] = []
        summaries, finished = [], []
        for saved in runs_of(path):
            summary = saved.summary() if saved.spec.summary else saved.folder.read_summary()
            summaries += [summary] if summary else []
            if summary and summary["status"] == "completed" and "termination" not in changes:
                finished.append(saved)
                continue
            plan, run = planner.plan(saved, summary)
            unfinished.append((plan, run))
            if summary:
                _check_continues(run, plan, summary, changes)
        runs = [run for _, run in unfinished]
        if runs:
            compared = on_the_same_problems(finished, planner.plans)
            require_current([*unfinished, *compared], HOW_TO_GO_ON, say)
            for plan, run in {plan.fingerprint: (plan, run) for plan, run in unfinished}.values():
                require_usable_checkpoint(plan.experiment, run.seed, run.folder)
            for note in version_notes(summaries, runs[0].spec.summary):
                say(note)
        _record_changes(runs if changes else [])
        yield PendingRuns(path, runs, planner.plans, launcher)
