"""A file of checks, and the baselines recorded beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from evorun.analysis.gate import Check
from evorun.config.experiment_file import experiment_layer, load_experiment
from evorun.config.sweep import Combination, plan_sweep
from evorun.errors import InputError
from evorun.inputs.yaml_file import read_yaml
from evorun.records.files import read_record, write_record
from evorun.settings import Real, Settings, validate


class _CheckFile(Settings):
    checks: Annotated[dict[str, Any], Field(min_length=1)]
    alpha: Annotated[Real, Field(gt=0, lt=1)] = 0.01


class _Baseline(Settings):
    problem: dict[str, Any]
    metric: str
    seeds: list[int]
    values: Annotated[list[float | None], Field(min_length=1)]
    improvements: str
    made_with: dict[str, str]


@dataclass(frozen=True)
class PlannedCheck:
    """One entry of a check file, with its experiment planned."""

    name: str
    check: Check
    combination: Combination
    threshold: float | None


@contextmanager
def about_check(path: Path, name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, check '{name}': {error}") from error


def _plan(path: Path, name: str, entry: Any, overrides: dict[str, list[Any]]) -> PlannedCheck:
    if not isinstance(entry, dict):
        raise InputError("it needs an experiment, and what that must reach.")
    check = validate(Check, entry)
    if isinstance(check.experiment, dict):
        layer = experiment_layer(path, check.experiment, [])
    else:
        layer = load_experiment(path.parent / str(check.experiment))
    # The file's own folder would hold the runs of older code.
    combination, *others = plan_sweep(layer | {"output": None}, overrides).combinations
    if others:
        raise InputError("its experiment is a sweep. Give each configuration a check of its own.")
    threshold = check.threshold
    if threshold is None and check.success_rate:
        threshold = combination.plan.experiment.termination.target
        if threshold is None or check.metric != "best_fitness":
            raise InputError("success_rate needs a threshold, or a termination.target.")
    return PlannedCheck(name, check, combination, threshold)


def plan_checks(path: Path, overrides: dict[str, list[Any]]) -> tuple[list[PlannedCheck], float]:
    """The checks, and the chance of a false alarm that each statistical one may have."""
    content = read_yaml(path)
    try:
        file = validate(_CheckFile, content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    planned = []
    for name, entry in file.checks.items():
        with about_check(path, name):
            planned.append(_plan(path, name, entry, overrides))
    statistical = sum(each.check.baseline == "statistical" for each in planned)
    return planned, file.alpha / max(1, statistical)


def baseline_file(path: Path) -> Path:
    return path.with_suffix(".baseline.json")


def read_baselines(path: Path, names: list[str]) -> dict[str, dict[str, Any]]:
    file = baseline_file(path)
    recorded = read_record(file, "baselines")["baselines"] if names and file.exists() else {}
    found = {}
    for name in names:
        with about_check(file, name):
            if not isinstance(recorded, dict) or name not in recorded:
                raise InputError(f"no baseline yet. Record it with: evorun check {path} --update")
            found[name] = validate(_Baseline, recorded[name], "baseline").model_dump()
    return found


def write_baselines(path: Path, baselines: dict[str, dict[str, Any]]) -> None:
    write_record(baseline_file(path), {"baselines": baselines})
