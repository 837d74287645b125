import csv
import dataclasses
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from evorun.problems.tsp.stops import StopOptions, read_stops

from evorun.compiled import Routine
from evorun.config.overrides import parse_overrides
from evorun.config.sweep import plan_sweep
from evorun.engine.interfaces import Problem, Task
from evorun.engine.random import seeded_stream
from evorun.engine.search import Search
from evorun.inputs.table_file import TableOptions

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "evorun"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @classmethod
    def of(cls, status, out, err):
        """Without the line that depends on what is cached."""
        lines = [line for line in err.splitlines() if not line.startswith("Compiling")]
        return cls(status, out, "\n".join(lines))

    def assert_refused(self, pattern):
        assert self.status == 2, self
        assert re.search(pattern, self.err), self.err
        assert len(self.err.splitlines()) <= 2, self.err


def in_new_process(words, folder, environment=None):
    done = subprocess.run(
        [*COMMAND, *words.split()], cwd=folder, env=environment, capture_output=True, text=True
    )
    return Outcome.of(done.returncode, done.stdout, done.stderr)


def _refuse(constant):
    raise AssertionError(f"{constant} is not strict JSON")


def record(path):
    return json.loads(Path(path).read_text(), parse_constant=_refuse)


def summary(folder):
    return record(Path(folder, "summary.json"))


def table(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def results(folder):
    """All that a run wrote, timings aside."""
    logs = {
        path.name: [row | {"seconds": None} for row in table(path)]
        for path in Path(folder).glob("*.csv")
    }
    return (
        logs,
        summary(folder) | {"seconds": None, "fingerprint": None},
        record(Path(folder, "best/solution.json")),
    )


def experiment(words, **replaced):
    (only,) = plan_sweep({}, parse_overrides(words.split(), multirun=False)).combinations
    return dataclasses.replace(only.plan.experiment, **replaced)


class PythonProblem(Problem):
    """A plain function on some space, with a record of every call."""

    domain: Any
    function: Any
    upward: bool = False
    # The problem that it stands in for.
    original: Any = None
    confirms: bool = False
    calls: list = []  # noqa: RUF012  (pydantic copies it)

    @property
    def space(self):
        return self.domain

    @property
    def maximize(self):
        return self.upward

    def capability(self, name):
        offered = self.original and name != "reversal_change"
        return self.original.capability(name) if offered else None

    def confirmation(self):
        return self.original.confirmation() if self.confirms else None

    def score(self):
        return Routine(PythonProblem._call, self)

    def _call(self, point):
        seen = point.copy()
        value = self.function(point)
        self.calls.append((seen, value))
        return value


def finish(search, stride=10**9):
    """Run to the end, and return the rows of both logs."""
    generations, improvements = [], []

    def keep(rows, columns):
        columns.pop("seconds", None)
        rows += [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]

    while not search.stop_reason:
        search.advance(stride)
        keep(generations, search.drain_generations())
        keep(improvements, search.drain_improvements())
        for observer in search.observers:
            observer.drain()
    keep(generations, search.closing_generation())
    return generations, improvements


def searched(experiment, seed=0):
    search = Search(experiment, seed)
    finish(search)
    return search


def task_for(space, maximize=False, seed=0):
    return Task(space, seeded_stream(seed), maximize, 1, {}, np.zeros((0, space.length)))


def scored(space, costs, violations=0.0, genomes=0):
    group = space.population(len(costs))
    group.costs[:, 0], group.violations, group.genomes = costs, violations, genomes
    group.size = len(costs)
    return group


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def under_way(words, folder, awaited):
    """The command, once it has written a file. Nothing that it started outlives the block."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([*COMMAND, *words.split()], cwd=folder, process_group=0, **pipes) as process:
        try:
            wait_for(lambda: list(folder.glob(awaited)) or process.poll() is not None)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def all_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


def study_results(folder):
    rows = [row | {"seconds": None} for row in table(Path(folder, "runs.csv"))]
    return rows, [results(Path(folder, row["run"])) for row in rows]


def state_of(algorithm, settings, dimension=2):
    """A method and its fresh state, in the box [-100, 100]."""
    words = " ".join(f"algorithm.{word}" for word in settings.split())
    planned = experiment(
        f"problem=sphere problem.dimension={dimension} algorithm={algorithm} {words}"
    )
    return planned.algorithm, Search(planned, 0).state


def set_scores(group, costs, genes=None):
    size = group.size = len(costs)
    group.costs[:size, 0], group.violations[:size] = costs, 0
    if genes is not None:
        group.genomes[:size] = genes


def tours(folder, kind, cities):
    """The words for a random instance, written as a table of distances."""
    chance = np.random.default_rng(cities)
    places = chance.uniform(0, 100, (cities, 2))
    if kind == "clusters":
        places += 5000 * chance.uniform(size=(6, 2))[np.arange(cities) % 6]
    matrix = np.linalg.norm(places[:, np.newaxis] - places, axis=2)
    if kind == "one_way":
        matrix *= chance.uniform(1, 2, matrix.shape)
    if kind == "closed":
        closed = np.triu(chance.uniform(size=matrix.shape) < 0.2, 1)
        matrix[closed | closed.T] = np.inf
    np.savetxt(folder / "distances", matrix)
    return f"problem=tsp problem.file={folder}/distances"


def module_in(path):
    """The names that an exported model defines. It may need nothing but NumPy."""
    source = Path(path).read_text()
    imported = set(re.findall(r"^ *(?:import|from) (\w+)", source, re.MULTILINE))
    assert imported - sys.stdlib_module_names == {"numpy"}
    exec(source, names := {})
    return names


@contextmanager
def file_with(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.csv").write_bytes(text.encode())
        yield Path(folder, "t.csv")


def stops_in(text, **options):
    with file_with(text) as path:
        return read_stops(path, StopOptions(**options))


def columns_in(source, **options):
    """The typed columns of a file or of a text, by name."""
    with nullcontext(source) if isinstance(source, Path) else file_with(source) as path:
        table = TableOptions(**options).read_table(path, may_be_one_column=True)
        return {name: table.column(name) for name in table.names}


def values_in(source, **options):
    return {name: column.values for name, column in columns_in(source, **options).items()}


def task_of(words):
    return experiment(f"{words} algorithm=gp").problem.task
