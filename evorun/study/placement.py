"""Giving planned runs their folders, in a new place or in a study that is already there."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from evorun.config.overrides import MAX_RUNS
from evorun.config.sweep import Combination
from evorun.errors import InputError
from evorun.records.folder import RESERVED_NAMES, RunFolder
from evorun.records.study import PlannedRun, is_study, runs_of

DEFAULT_PARENT = Path("outputs")


@contextmanager
def writing_output() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"output: {error.filename} cannot be written ({error.strerror}). Choose another folder."
        ) from error


def make_folder(output: str | None, label: str) -> Path:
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


def require_unused(path: Path) -> None:
    if taken := [name for name in RESERVED_NAMES if (path / name).exists()]:
        raise InputError(
            f"output={path} already holds {taken[0]}, and nothing is ever overwritten. "
            "Choose another folder, or continue a run with 'evorun resume'."
        )


def earlier_runs(path: Path) -> list[PlannedRun]:
    return runs_of(path) if is_study(path) else []


def as_in_study(runs: list[PlannedRun], planned: list[Combination]) -> list[Combination]:
    """With the fingerprints that these runs have, if those did not record their imports."""
    known = {run.spec.fingerprint for run in runs}
    older = [replace(each, plan=each.plan.without_imports()) for each in planned]
    pairs = zip(older, planned, strict=True)
    return [old if old.plan.fingerprint in known else new for old, new in pairs]


def place_in_study(
    path: Path, planned: list[Combination]
) -> tuple[list[PlannedRun], list[list[PlannedRun]]]:
    """All the study's runs once these have joined it, and the runs of each combination.

    A run that the study has already, with the same settings and seed, is not added again.
    """
    if not is_study(path):
        require_unused(path)
    runs = earlier_runs(path)
    known = {(run.summary()["fingerprint"], run.seed): run.folder for run in runs}
    digits = len(str(len(runs) or sum(len(combination.seeds) for combination in planned)))
    numbers = itertools.count(len(runs) + 1)
    placed = []
    for combination in planned:
        spec, repeats = combination.plan.spec(combination.swept), []
        for seed in combination.seeds:
            key = combination.plan.fingerprint, seed
            if key not in known:
                names = (f"{number:0{digits}}-{combination.label}-seed{seed}" for number in numbers)
                known[key] = RunFolder(next(p for name in names if not (p := path / name).exists()))
                runs.append(PlannedRun(known[key], seed, spec))
            repeats.append(PlannedRun(known[key], seed, spec))
        placed.append(repeats)
    if len(runs) > MAX_RUNS:
        raise InputError(f"The study would have more than the limit of {MAX_RUNS:,} runs.")
    return runs, placed
