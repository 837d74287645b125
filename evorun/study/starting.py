"""From a planned sweep to the runs that must be executed, each with its folder."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from evorun.config.launchers import Launcher
from evorun.config.plan import Plan
from evorun.config.sweep import Combination, Sweep
from evorun.records.folder import RunFolder, exclusive_use
from evorun.records.study import PlannedRun, is_study, write_study
from evorun.study.execute import PendingRuns
from evorun.study.monitor import Say
from evorun.study.placement import (
    as_in_study,
    earlier_runs,
    make_folder,
    place_in_study,
    require_unused,
    writing_output,
)
from evorun.study.staleness import on_the_same_problems, require_current, version_notes

STALE_STUDY = (
    "Choose a new output folder, or undo the change. If it does not matter, add "
    "accept_changes=true."
)


@dataclass(frozen=True)
class DryRun:
    """What a sweep would have to do, given the runs that its folder has already."""

    configurations: int
    # The number of runs with each status.
    statuses: Counter[str]
    evaluations_left: int
    # Unfinished runs whose only budget is in seconds.
    runs_on_the_clock: int


def dry_run(sweep: Sweep) -> DryRun:
    """Nothing is written."""
    # With no output named, the folder would be a new one.
    path = Path(sweep.options.output or "outputs/new study").expanduser()
    planned = as_in_study(earlier_runs(path), sweep.combinations)
    statuses: Counter[str] = Counter()
    evaluations = on_the_clock = 0
    for combination, runs in zip(planned, place_in_study(path, planned)[1], strict=True):
        experiment = combination.plan.experiment
        limits = experiment.termination
        budget = limits.evaluations_within(experiment.algorithm.generation_size)
        for summary in (run.summary() for run in runs):
            statuses[summary["status"]] += 1
            if summary["status"] != "completed":
                evaluations += max(0, (budget or 0) - summary["evaluations"])
                on_the_clock += budget is None
    configurations = len({combination.plan.fingerprint for combination in planned})
    return DryRun(configurations, statuses, evaluations, on_the_clock)


def _start_lone_run(path: Path, plan: Plan, launcher: Launcher) -> PendingRuns:
    run = PlannedRun(RunFolder(path), plan.options.seed, plan.spec({}))
    with writing_output(), exclusive_use(path):
        require_unused(path)
        run.make_folder()
        run.folder.write_summary(run.summary())
    return PendingRuns(path, [run], [plan], launcher)


def _add_to_study(
    path: Path, planned: list[Combination], launcher: Launcher, say: Say
) -> PendingRuns:
    listed = earlier_runs(path)
    planned = as_in_study(listed, planned)
    plans = [combination.plan for combination in planned]
    earlier = list(on_the_same_problems(listed, plans))
    require_current(earlier, STALE_STUDY, say)
    for note in version_notes((run.summary() for _, run in earlier), plans[0].spec({}).summary):
        say(note)
    with writing_output():
        runs, placed = place_in_study(path, planned)
        write_study(path, runs)
    asked = [run for repeats in placed for run in repeats]
    left = [run for run in asked if run.summary()["status"] != "completed"]
    if len(left) < len(asked):
        say(f"{len(asked) - len(left):,} of the {len(asked):,} runs are finished already.")
    return PendingRuns(path, left, plans, launcher)


@contextmanager
def starting(sweep: Sweep, multirun: bool, launcher: Launcher, say: Say) -> Iterator[PendingRuns]:
    """A study stays locked inside the block. `multirun` makes a study even of a single run."""
    first = sweep.combinations[0]
    several = multirun or bool(first.swept) or len(first.seeds) > 1
    with writing_output():
        path = make_folder(sweep.options.output, "study" if several else first.label)
    if not (several or is_study(path)):
        yield _start_lone_run(path, first.plan, launcher)
        return
    with ExitStack() as stack:
        with writing_output():
            stack.enter_context(exclusive_use(path))
        yield _add_to_study(path, sweep.combinations, launcher, say)
