"""The files of one run."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock
import yaml

from evorun.errors import InputError
from evorun.records.checkpoint import Checkpoint, write_checkpoint
from evorun.records.files import read_record, write_record, write_whole
from evorun.records.sources import SOURCES_FOLDER

# A folder that holds any of these is in use, by evorun or by its owner.
RESERVED_NAMES = (
    "config.yaml",
    "summary.json",
    "generations.csv",
    "improvements.csv",
    "schemata.csv",
    "evaluations.csv",
    "calls",
    SOURCES_FOLDER,
    "trace.txt",
    "checkpoint.npz",
    "run.log",
    "best",
    "report",
    "runs.csv",
    "study.json",
)
# Settings that have no bearing on a run's outcome.
INCIDENTAL = (
    "workers",
    "report",
    "output",
    "repeats",
    "termination.replay_evaluations",
    "problem.cluster",
    # Its files count by their contents.
    "problem.depends_on",
)
# The cost of a point that was found infeasible before its objective was computed.
UNSCORED = 1e300
SUMMARY_KEYS = (
    "status",
    "problem",
    "algorithm",
    "seed",
    "best_fitness",
    "feasible",
    "evaluations",
    "generations",
    "seconds",
    "stop_reason",
)


class BusyError(InputError):
    """Another process holds the folder."""


@contextmanager
def exclusive_use(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however that happens."""
    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise BusyError(f"Another evorun command is working in {folder}.") from None
    try:
        yield
    finally:
        lock.release()


def literal(text: str) -> str:
    """Text that a config will not read as an interpolation."""
    return text.replace("${", "\\${")


class _ConfigDumper(yaml.SafeDumper):
    """Text is never read back as an interpolation."""


_ConfigDumper.add_representer(str, lambda dumper, s: dumper.represent_str(literal(s)))


def config_text(config: dict[str, Any]) -> str:
    return yaml.dump(config, Dumper=_ConfigDumper, sort_keys=False, allow_unicode=True)


class _ConfigLoader(yaml.SafeLoader):
    """Undoes `literal`."""


_ConfigLoader.add_constructor(
    "tag:yaml.org,2002:str", lambda _, node: node.value.replace("\\${", "${")
)


def config_in(text: str) -> dict[str, Any]:
    """The inverse of `config_text`, for text that no user has edited."""
    return dict(yaml.load(text, _ConfigLoader))


def seed_line(seed: int) -> str:
    """The last line of config.yaml, and the only one in which repeats of a run differ."""
    return f"seed: {seed}\n"


class RunFolder:
    """The paths of a run's files, and the means to read and write them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.yaml"
        self.log_file = path / "run.log"
        self.best = path / "best"
        self.solution = self.best / "solution.json"
        self.checkpoints = (path / "checkpoint.npz", path / "checkpoint.previous.npz")

    def write_config(self, text_without_seed: str, seed: int) -> None:
        write_whole(self.config, text_without_seed + seed_line(seed))

    def write_summary(self, summary: dict[str, Any]) -> None:
        write_record(self.path / "summary.json", summary)

    def read_summary(self) -> dict[str, Any] | None:
        """None if the run has not begun."""
        path = self.path / "summary.json"
        required = (
            *SUMMARY_KEYS,
            "direction",
            "metrics",
            "inputs",
            "fingerprint",
            "optimum",
            "inner_work",
        )
        return read_record(path, *required) if path.exists() else None

    def first_improvement(self) -> dict[str, str]:
        """The first row of improvements.csv. Empty if there is none."""
        with suppress(OSError), (self.path / "improvements.csv").open(encoding="utf-8") as file:
            return next(csv.DictReader(file), {})
        return {}

    def write_best(self, record: dict[str, Any], artifacts: dict[str, str]) -> None:
        self.best.mkdir(exist_ok=True)
        for name, text in artifacts.items():
            write_whole(self.best / name, text)
        write_record(self.solution, record)

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        newest, previous = self.checkpoints
        draft = self.path / ".checkpoint.draft"
        write_checkpoint(draft, checkpoint)
        if newest.exists():
            newest.replace(previous)
        draft.replace(newest)

    def log(self, message: str) -> None:
        with self.log_file.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {message}\n")
