"""A folder of runs, as a sweep or `repeats` makes it."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evorun.errors import InputError
from evorun.records.files import read_record, write_record
from evorun.records.folder import RunFolder, exclusive_use

Summary = dict[str, Any]


@dataclass(frozen=True, eq=False)
class RunSpec:
    """What the runs of one configuration share."""

    # The values that the sweep gave them.
    swept: dict[str, Any]
    # The text of config.yaml, without the seed.
    config: str
    # summary.json before a run begins.
    summary: Summary

    @property
    def fingerprint(self) -> str:
        return str(self.summary["fingerprint"])


@dataclass(frozen=True)
class PlannedRun:
    """A run's folder and seed. Until the run begins and the folder is made, `spec` describes it."""

    folder: RunFolder
    seed: int
    spec: RunSpec

    def summary(self) -> Summary:
        if summary := self.folder.read_summary():
            return summary
        if not self.spec.summary:
            path = self.folder.path
            raise InputError(f"{path} has not begun. Run it with: evorun resume {path}")
        return self.spec.summary | {"seed": self.seed}

    def make_folder(self) -> None:
        if not self.folder.config.exists():
            self.folder.path.mkdir(exist_ok=True)
            self.folder.write_config(self.spec.config, self.seed)

    def record_failure(self, cause: str) -> Summary:
        """What the run had achieved still stands."""
        summary = self.summary() | {"status": "failed", "stop_reason": "error", "error": cause}
        self.folder.write_summary(summary)
        return summary


def report_page(path: Path) -> Path:
    return path / "report" / "index.html"


def is_study(path: Path) -> bool:
    return (path / "study.json").is_file()


def is_run(path: Path) -> bool:
    return RunFolder(path).config.is_file()


def exclusive_study(path: Path) -> AbstractContextManager[None]:
    """A lone run has only its own lock, which is taken while it runs."""
    return exclusive_use(path) if is_study(path) else nullcontext()


def write_study(path: Path, runs: list[PlannedRun]) -> None:
    places = {spec: at for at, spec in enumerate(dict.fromkeys(run.spec for run in runs))}
    listed = {run.folder.path.name: {"recipe": places[run.spec], "seed": run.seed} for run in runs}
    write_record(path / "study.json", {"recipes": list(map(vars, places)), "runs": listed})


def _listed_runs(path: Path) -> list[PlannedRun]:
    index = path / "study.json"
    record = read_record(index, "recipes", "runs")
    try:
        specs = [RunSpec(**spec) for spec in record["recipes"]]
        runs = {
            name: PlannedRun(RunFolder(path / name), int(run["seed"]), specs[run["recipe"]])
            for name, run in record["runs"].items()
        }
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{index} cannot be read: it is damaged ({error!r}).") from error
    if strays := [name for name in runs if Path(name).name != name or name in ("", "..")]:
        raise InputError(f"{index} lists {strays[0]}, which is not a subfolder.")
    return list(runs.values())


def runs_of(path: Path) -> list[PlannedRun]:
    """The runs of a study, or the one run that the folder is."""
    if is_study(path):
        return _listed_runs(path)
    if not is_run(path):
        raise InputError(f"{path} is not a run folder: it has no config.yaml or study.json.")
    return [PlannedRun(RunFolder(path), 0, RunSpec({}, "", {}))]


def runs_under(paths: list[Path]) -> list[PlannedRun]:
    """The runs of these runs, studies, and plain folders that hold either. Each comes once."""
    found: dict[Path, PlannedRun] = {}
    for path in paths:
        plain = path.is_dir() and not (is_study(path) or is_run(path))
        inside = [p for p in sorted(path.iterdir()) if is_study(p) or is_run(p)] if plain else []
        for place in inside or [path]:
            resolved, study = place.resolve(), is_study(place)
            for run in runs_of(place):
                found.setdefault(resolved / run.folder.path.name if study else resolved, run)
    return list(found.values())
