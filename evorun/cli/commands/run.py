"""evorun [FILE] [-m] KEY=VALUE ..."""

from pathlib import Path
from typing import NamedTuple

from evorun.cli.closing import conclude, print_notes
from evorun.cli.progress import execute_with_progress
from evorun.cli.text import say
from evorun.config.launchers import choose_launcher
from evorun.config.sweep import Sweep
from evorun.records.folder import RunFolder, config_text
from evorun.records.study import is_study
from evorun.study.staleness import replay_difference, replay_notes
from evorun.study.starting import dry_run, starting


class Outcome(NamedTuple):
    """The folder that a command wrote, and its exit status."""

    path: Path
    status: int


def show_configs(sweep: Sweep) -> None:
    configs = [
        c.plan.config | c.plan.options.model_dump(include={"seed", "repeats", "output"})
        for c in sweep.combinations
    ]
    print("---\n".join(map(config_text, configs)), end="")


def _list_incompatible(sweep: Sweep) -> None:
    if sweep.incompatible_pairs:
        say("\n  ".join(["Left out, since they do not fit:", *sweep.incompatible_pairs]))


def show_dry_run(sweep: Sweep) -> None:
    _list_incompatible(sweep)
    choose_launcher(sweep.options.hydra)
    left = dry_run(sweep)
    total, done, new = left.statuses.total(), left.statuses["completed"], left.statuses["waiting"]
    print(f"{total:,} run(s) of {left.configurations:,} configuration(s).")
    print(f"{done:,} finished, {total - done - new:,} to continue, {new:,} to start.")
    timed = left.runs_on_the_clock
    more = f", and {timed:,} run(s) that only the clock limits" if timed else ""
    print(f"Up to about {left.evaluations_left:,} evaluations are left{more}. Nothing was run.")
    if notes := [note for combination in sweep.combinations for note in combination.plan.notes]:
        print()
        print_notes(notes)


def run(sweep: Sweep, multirun: bool, file: Path | None) -> Outcome:
    """`file` is the experiment file, which may be the config of an earlier run."""
    launcher = choose_launcher(sweep.options.hydra)
    _list_incompatible(sweep)
    for note in replay_notes(file, sweep.combinations[0].plan) if file else ():
        say(note)
    with starting(sweep, multirun, launcher, say) as pending:
        status = execute_with_progress(pending)
        conclude(pending, status, sweep.options.report)
    path = pending.path
    if file and not is_study(path) and (difference := replay_difference(file, RunFolder(path))):
        say(difference)
    return Outcome(path, status)
