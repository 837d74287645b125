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
from typing import NamedTuple

import numpy as np
import psutil
from evorun.problems.tsp.stops import StopOptions, read_stops

from evorun.contract.probes import PythonProblem as PythonProblem
from evorun.contract.probes import finish as finish
from evorun.contract.probes import planned
from evorun.contract.probes import results as results
from evorun.contract.probes import searched as searched
from evorun.engine.interfaces import Task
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


def experiment(words, **replaced):
    return dataclasses.replace(planned(words.split()), **replaced)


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
