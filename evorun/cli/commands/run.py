"""evorun [FILE] [-m] KEY=VALUE ..."""

import itertools
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from evorun.cli.compose import compose
from evorun.cli.execute import Job, execute
from evorun.cli.experiment_file import load_experiment, packaged_experiment
from evorun.cli.layers import Layer, layer_of, overlay
from evorun.cli.overrides import MAX_RUNS, combinations, parse_overrides
from evorun.cli.plan import LoadedProblems, Plan, make_plan
from evorun.errors import InputError
from evorun.records.folder import RESERVED_NAMES, RunFolder, config_text, exclusive_use
from evorun.records.study import Member, write_study

DEFAULT_PARENT = Path("outputs")


def plan_sweep(file: Path | None, words: list[str], multirun: bool) -> list[tuple[Plan, Layer]]:
    """A plan for each combination, with the values that the sweep gave it."""
    overrides = parse_overrides(words, multirun)
    from_file = load_experiment(file) if file else {}
    loaded: LoadedProblems = {}
    plans = []
    for values in combinations(overrides):
        swept = {key: value for key, value in values.items() if len(overrides[key]) > 1}
        preset = values.pop("experiment", None)
        base = overlay(load_experiment(packaged_experiment(preset)) if preset else {}, from_file)
        plans.append((make_plan(compose(overlay(base, layer_of(values))), loaded), swept))
    if sum(plan.options.repeats for plan, _ in plans) > MAX_RUNS:
        raise InputError(f"The sweep has more than the limit of {MAX_RUNS:,} runs.")
    if len({plan.options.output for plan, _ in plans}) > 1:
        raise InputError("output must be the same for a whole sweep: each run gets a subfolder.")
    return plans


def _label(plan: Plan) -> str:
    return f"{plan.config['problem']['name']}-{plan.config['algorithm']['name']}"


def _refuse_duplicates(runs: list[tuple[Plan, int, dict[str, Any]]]) -> None:
    """The same run twice would pass for two samples."""
    counts = Counter((str(plan.config_for(seed)), _label(plan), seed) for plan, seed, _ in runs)
    (_, label, seed), count = counts.most_common(1)[0]
    if count > 1:
        raise InputError(
            f"The sweep has {label} with seed {seed} more than once. Remove the repeated "
            "value, or space swept seeds at least `repeats` apart."
        )


def _make_folder(output: str | None, label: str) -> Path:
    if output:
        path = Path(output).expanduser()
        path.mkdir(parents=True, exist_ok=True)
        return path
    DEFAULT_PARENT.mkdir(exist_ok=True)
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{label}"
    attempts = itertools.count(2)
    path = DEFAULT_PARENT / stem
    while True:
        try:
            path.mkdir()
            return path
        except FileExistsError:
            path = DEFAULT_PARENT / f"{stem}-{next(attempts)}"


def _claim(path: Path, runs: list[tuple[Plan, int, dict[str, Any]]], study: bool) -> list[Job]:
    """Write every run's config at once, so that `resume` can finish whatever is left undone."""
    with exclusive_use(path):
        if taken := [name for name in RESERVED_NAMES if (path / name).exists()]:
            raise InputError(
                f"output={path} already holds {taken[0]}, and nothing is ever overwritten. "
                "Choose another folder, or continue a run with 'evorun resume'."
            )
        jobs, members = [], []
        for number, (plan, seed, swept) in enumerate(runs, start=1):
            name = f"{number:0{len(str(len(runs)))}}-{_label(plan)}-seed{seed}"
            folder = RunFolder(path / name if study else path)
            if study:
                folder.path.mkdir()
            folder.write_config(plan.config_for(seed))
            jobs.append(Job(plan, seed, folder))
            members.append(Member(folder, swept))
        if study:
            write_study(path, members)
    return jobs


def run(file: Path | None, words: list[str], multirun: bool, only_show: bool) -> int:
    plans = plan_sweep(file, words, multirun)
    if only_show:
        asked = ({"repeats": p.options.repeats, "output": p.options.output} for p, _ in plans)
        configs = (plan.config | extra for (plan, _), extra in zip(plans, asked, strict=True))
        print("---\n".join(map(config_text, configs)), end="")
        return 0
    runs = [
        (plan, plan.options.seed + repeat, swept)
        for plan, swept in plans
        for repeat in range(plan.options.repeats)
    ]
    _refuse_duplicates(runs)
    first = plans[0][0]
    study = multirun or len(runs) > 1
    try:
        path = _make_folder(first.options.output, "study" if study else _label(first))
        jobs = _claim(path, runs, study)
    except OSError as error:
        raise InputError(
            f"output: {error.filename} cannot be written ({error.strerror}). Choose another folder."
        ) from error
    return execute(path, jobs, first.options.report)
