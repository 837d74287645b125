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
    # config.yaml, but for the seed.
    config: str
    # summary.json before a run begins.
    summary: Summary


@dataclass(frozen=True)
class Member:
    """A run of a study. Its folder is made when it begins; until then the recipe stands for it."""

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


def write_study(path: Path, members: list[Member]) -> None:
    places = {spec: at for at, spec in enumerate(dict.fromkeys(m.spec for m in members))}
    runs = {m.folder.path.name: {"recipe": places[m.spec], "seed": m.seed} for m in members}
    write_record(path / "study.json", {"recipes": list(map(vars, places)), "runs": runs})


def _listed_members(path: Path) -> list[Member]:
    index = path / "study.json"
    record = read_record(index, "recipes", "runs")
    try:
        specs = [RunSpec(**spec) for spec in record["recipes"]]
        members = {
            name: Member(RunFolder(path / name), int(run["seed"]), specs[run["recipe"]])
            for name, run in record["runs"].items()
        }
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{index} cannot be read: it is damaged ({error!r}).") from error
    if strays := [name for name in members if Path(name).name != name or name in ("", "..")]:
        raise InputError(f"{index} lists {strays[0]}, which is not a subfolder.")
    return list(members.values())


def members_of(path: Path) -> list[Member]:
    """The runs of a study, or the one run that the folder is."""
    if is_study(path):
        return _listed_members(path)
    if not is_run(path):
        raise InputError(f"{path} is not a run folder: it has no config.yaml or study.json.")
    return [Member(RunFolder(path), 0, RunSpec({}, "", {}))]


def members_under(paths: list[Path]) -> list[Member]:
    """The runs of these runs, studies, and plain folders that hold either. Each comes once."""
    found: dict[Path, Member] = {}
    for path in paths:
        plain = path.is_dir() and not (is_study(path) or is_run(path))
        inside = [p for p in sorted(path.iterdir()) if is_study(p) or is_run(p)] if plain else []
        for place in inside or [path]:
            resolved, study = place.resolve(), is_study(place)
            for member in members_of(place):
                found.setdefault(resolved / member.folder.path.name if study else resolved, member)
    return list(found.values())
