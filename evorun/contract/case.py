"""One algorithm on one problem, as the contract tries it."""

import subprocess
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from evorun.compiled import Array
from evorun.contract.probes import planned
from evorun.engine.search import Experiment

# A problem for each kind of genome, with the key of its size and the size that is used.
PROBLEMS = {
    "onemax": ("bits", 40),
    "sphere": ("dimension", 6),
    "tsp": ("cities", 14),
    "colouring": ("nodes", 30),
}


class BrokenPromiseError(Exception):
    """The algorithm does not do what the contract asks."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BrokenPromiseError(otherwise)


def in_new_process(words: list[str]) -> None:
    command = [sys.executable, "-m", "evorun", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    require(done.returncode == 0, "".join((done.stderr or done.stdout).splitlines()[-1:]))


def sized(problem: str, size: int | None = None) -> list[str]:
    key, usual = PROBLEMS[problem]
    return [f"problem={problem}", f"problem.{key}={size or usual}"]


@dataclass(frozen=True)
class Case:
    """The KEY=VALUE words of a method and of a problem, and a place to run them."""

    method: list[str]
    problem: str
    problem_words: list[str]
    # An empty one, for run folders.
    folder: Path
    # Runs a command of evorun, which must succeed.
    command: Callable[[list[str]], None] = in_new_process
    # Of each promise's usual budget. A method that fits a model for every point gets less.
    budget_share: float = 1.0

    @property
    def words(self) -> list[str]:
        return [*self.method, *self.problem_words]

    @property
    def builds_models(self) -> bool:
        return self.problem not in PROBLEMS

    def budget(self, usual: int) -> int:
        return max(min(usual, 10), round(self.budget_share * usual))

    def experiment(self, usual: int, *more: str) -> Experiment:
        return planned([*self.words, f"termination.evaluations={self.budget(usual)}", *more])

    def run(self, name: str, *more: str) -> list[str]:
        """The words of a run into the folder of this name."""
        return [*self.words, "report=false", f"output={self.folder / name}", *more]

    def lead(self, point: Array) -> float:
        """A feature that divides the space. The genes of a model have no meaning of their own."""
        if self.builds_models:
            return zlib.crc32(point[: 3 + len(point) // 2].tobytes()) % 2
        return float(point[0]) - float(point[1])

    @property
    def uses_true_distances(self) -> bool:
        """Such a method cannot be steered by an objective that is at odds with them."""
        experiment = self.experiment(1)
        has_inner_work = "local_search" in experiment.operators or experiment.algorithm.inner_work
        return self.problem == "tsp" and has_inner_work
