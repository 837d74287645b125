"""evorun [FILE] [-m] KEY=VALUE ..."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from evorun.cli.closing import print_notes
from evorun.cli.text import say
from evorun.config.launchers import Launcher, choose_launcher
from evorun.config.sweep import Combination, Sweep
from evorun.records.folder import RunFolder, config_text, exclusive_use
from evorun.records.study import Member, is_study, members_of, write_study
from evorun.study.execute import Outcome, Work, conclude, execute
from evorun.study.placement import (
    as_in_study,
    make_folder,
    place_in_study,
    require_unused,
    writing_output,
)
from evorun.study.staleness import (
    on_the_same_problems,
    other_makers,
    replay_difference,
    replay_notes,
    require_current,
)

STALE_STUDY = (
    "Choose a new output folder, or undo the change. If it does not matter, add "
    "accept_changes=true."
)


def show_configs(sweep: Sweep) -> None:
    configs = [
        c.plan.config | c.plan.options.model_dump(include={"seed", "repeats", "output"})
        for c in sweep.combinations
    ]
    print("---\n".join(map(config_text, configs)), end="")


def _list_incompatible(sweep: Sweep) -> None:
    if sweep.incompatible_pairs:
        say("\n  ".join(["Left out, since they do not fit:", *sweep.incompatible_pairs]))


def count_work(sweep: Sweep) -> None:
    """The dry run: what would be done, with nothing written."""
    _list_incompatible(sweep)
    planned = sweep.combinations
    options = planned[0].plan.options
    choose_launcher(options.hydra)
    # With no output named, the folder would be a new one.
    path = Path(options.output or "outputs/new study").expanduser()
    planned = as_in_study(path, planned)
    statuses: Counter[str] = Counter()
    evaluations = unbounded = 0
    for combination, runs in zip(planned, place_in_study(path, planned)[1], strict=True):
        experiment = combination.plan.experiment
        limits = experiment.termination
        budget = limits.evaluations_within(experiment.algorithm.generation_size)
        for summary in (run.summary() for run in runs):
            statuses[summary["status"]] += 1
            if summary["status"] != "completed":
                evaluations += max(0, (budget or 0) - summary["evaluations"])
                unbounded += budget is None
    total, done, new = statuses.total(), statuses["completed"], statuses["waiting"]
    configurations = len({combination.plan.fingerprint for combination in planned})
    print(f"{total:,} run(s) of {configurations:,} configuration(s).")
    print(f"{done:,} finished, {total - done - new:,} to continue, {new:,} to start.")
    clocked = f", and {unbounded:,} run(s) that only the clock limits" if unbounded else ""
    print(f"Up to about {evaluations:,} evaluations are left{clocked}. Nothing was run.")
    if notes := [note for combination in planned for note in combination.plan.notes]:
        print()
        print_notes(notes)


def _run_alone(path: Path, combination: Combination, launcher: Launcher) -> Outcome:
    plan = combination.plan
    member = Member(RunFolder(path), plan.options.seed, plan.spec({}))
    with writing_output(), exclusive_use(path):
        require_unused(path)
        member.make_folder()
        member.folder.write_summary(member.summary())
    work = Work(path, [member], [plan], launcher)
    return conclude(work, execute(work), plan.options.report)


def _run_study(path: Path, planned: list[Combination], launcher: Launcher) -> Outcome:
    planned = as_in_study(path, planned)
    plans = [combination.plan for combination in planned]
    earlier = list(on_the_same_problems(members_of(path) if is_study(path) else [], plans))
    require_current(earlier, STALE_STUDY)
    now = plans[0].spec({}).summary
    for note in other_makers((member.summary() for _, member in earlier), now):
        say(note)
    with writing_output():
        members, placed = place_in_study(path, planned)
        write_study(path, members)
    asked = [member for runs in placed for member in runs]
    left = [member for member in asked if member.summary()["status"] != "completed"]
    if len(left) < len(asked):
        say(f"{len(asked) - len(left):,} of the {len(asked):,} runs are finished already.")
    work = Work(path, left, plans, launcher)
    return conclude(work, execute(work), planned[0].plan.options.report)


def run(sweep: Sweep, multirun: bool, file: Path | None) -> Outcome:
    """`file` is the experiment file, which may be the config of an earlier run."""
    first = sweep.combinations[0]
    launcher = choose_launcher(first.plan.options.hydra)
    _list_incompatible(sweep)
    for note in replay_notes(file, first.plan) if file else ():
        say(note)
    several = multirun or bool(first.swept) or len(first.seeds) > 1
    with writing_output():
        path = make_folder(first.plan.options.output, "study" if several else first.label)
    if not (several or is_study(path)):
        outcome = _run_alone(path, first, launcher)
        if file and (difference := replay_difference(file, RunFolder(path))):
            say(difference)
        return outcome
    with ExitStack() as stack:
        with writing_output():
            stack.enter_context(exclusive_use(path))
        return _run_study(path, sweep.combinations, launcher)
