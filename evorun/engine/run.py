"""A search with its folder: logs, checkpoints, the clock and the summary."""

import platform
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

import evorun
from evorun.compiled.kernels import COMPILER_VERSION, PROCESSOR
from evorun.compiled.timing import working_seconds
from evorun.engine.answer import answer_of
from evorun.engine.pacing import Pacer
from evorun.engine.scoring import fitness_sign
from evorun.engine.search import Experiment, Search
from evorun.engine.snapshot import LayoutError, restore, snapshot
from evorun.engine.tables import Columns
from evorun.engine.venue import UNSCORED, ObjectiveError, StoppedError, Venue
from evorun.errors import InputError
from evorun.records.checkpoint import Checkpoint, read_checkpoint
from evorun.records.folder import RunFolder
from evorun.records.log_writer import Log
from evorun.settings import MAX_POPULATION

CHECKPOINT_SECONDS = 1.0
# Checkpoints of a large state are spaced out, so that they take about this share of the time.
CHECKPOINT_SHARE = 0.01
# A method with inner work on a batch of this many genes gets all cores from the start.
SURELY_HEAVY_GENES = 10_000

VERSIONS = {
    "evorun": evorun.__version__,
    "python": platform.python_version(),
    "numpy": np.__version__,
    "numba": COMPILER_VERSION,
}


class Monitor(Protocol):
    @property
    def interrupted(self) -> bool: ...

    def progress(self, run: "Run") -> None: ...

    def note(self, message: str) -> None: ...


@dataclass(frozen=True)
class Provenance:
    problem: str
    algorithm: str
    # The checksum of each input file, by its key.
    inputs: dict[str, str]
    # The settings that decide the run's course, by dotted key.
    identity: dict[str, Any]
    # The same for runs that differ in nothing but their seed.
    fingerprint: str
    # Time spent on reading the input, before the run was made.
    setup_seconds: float


class Run:
    """Starts from the folder's checkpoint if it has one, and from the seed otherwise."""

    def __init__(
        self,
        experiment: Experiment,
        seed: int,
        provenance: Provenance,
        folder: RunFolder,
        cores: int,
    ) -> None:
        self._clock_offset = provenance.setup_seconds - working_seconds()
        self.experiment = experiment
        self.seed = seed
        self.provenance = provenance
        self.folder = folder
        self._cores = cores
        self.search = Search(experiment, seed, cores)
        self._logs: dict[str, Log] = {}
        self._logged_until = (0, self.seconds)

    @property
    def seconds(self) -> float:
        return self._clock_offset + working_seconds()

    @property
    def share_done(self) -> float:
        ledger, limits = self.search.ledger, self.search.loop.limits
        shares = (
            ledger.evaluations / limits.evaluations,
            ledger.generations / limits.generations,
            self.seconds / self.experiment.termination.deadline,
        )
        return min(1.0, max(shares))

    @property
    def notes(self) -> tuple[str, ...]:
        observed = (note for observer in self.search.observers for note in observer.notes())
        return (*self.search.problem.notes(), *self.experiment.notes, *observed)

    def execute(self, monitor: Monitor) -> dict[str, Any]:
        """Run to the end or to an interruption, and return the summary."""
        with ExitStack() as open_logs:
            log_sizes = self._resume(monitor)
            self.folder.write_summary(self._summary("running", None))
            for name in self._sources():
                log = Log(self.folder.path / name, log_sizes.get(name, 0))
                self._logs[name] = open_logs.enter_context(closing(log))
            try:
                open_logs.enter_context(self.search.problem.serving(self._venue(monitor)))
                return self._finish(self._search(monitor))
            except Exception as error:
                return self._fail(error)

    def _venue(self, monitor: Monitor) -> Venue:
        search, deadline = self.search, self.experiment.termination.deadline
        workers = self._cores if search.problem.uses_workers else 1
        search.loop.limits.whole_batches = workers > 1 or search.problem.is_costly
        return Venue(
            folder=RunFolder(self.folder.path.absolute()),
            seed=self.seed,
            workers=workers,
            ledger=search.ledger,
            interrupted=lambda: monitor.interrupted,
            out_of_time=lambda: self.seconds >= deadline,
            note=monitor.note,
        )

    def _advance(self, evaluations: int) -> None:
        try:
            self.search.advance(evaluations)
        except StoppedError as stopped:
            # What has been paid for is counted.
            self.search.loop.limits.whole_batches = False
            self.search.advance(stopped.ready)

    def _sources(self) -> dict[str, Callable[[], Columns | str]]:
        return {
            "generations.csv": lambda: self._timed(self.search.drain_generations()),
            "improvements.csv": self.search.drain_improvements,
            **{observer.file: observer.drain for observer in self.search.observers},
        }

    def _resume(self, monitor: Monitor) -> dict[str, int]:
        """Restore the newest sound checkpoint, and return the lengths that the logs had then."""
        for path in filter(lambda path: path.exists(), self.folder.checkpoints):
            try:
                checkpoint = read_checkpoint(path)
                for name in self._sources():
                    log = self.folder.path / name
                    if not log.exists() or log.stat().st_size < checkpoint.log_sizes.get(name, 0):
                        raise ValueError(f"{name} has lost rows since")
                restore(self.search.loop, checkpoint.state)
                self.search.catch_up()
            except LayoutError as error:
                raise _unusable(path, error) from error
            except ValueError as error:
                message = f"{path} is unusable ({error}). Going back to the state before it."
                self.folder.log(message)
                monitor.note(message)
                # Set aside, so that it never takes the place of a sound one.
                path.replace(path.with_suffix(".damaged"))
                continue
            self._clock_offset = checkpoint.seconds - working_seconds()
            self._logged_until = (self.search.ledger.evaluations, checkpoint.seconds)
            self.folder.log(f"Resumed at evaluation {self.search.ledger.evaluations}.")
            return checkpoint.log_sizes
        self.folder.log(f"Started {self.provenance.algorithm} on {self.provenance.problem}.")
        return {}

    def _search(self, monitor: Monitor) -> str:
        """Advance slice by slice, and return the reason for stopping."""
        search, ledger = self.search, self.search.ledger
        deadline = self.experiment.termination.deadline
        algorithm, genes = self.experiment.algorithm, search.state.batch.genomes.size
        heavy = algorithm.inner_work and genes > SURELY_HEAVY_GENES
        pacer = Pacer(search.team, 1 if search.loop.interpreted else search.threads, heavy)
        next_checkpoint = self.seconds + CHECKPOINT_SECONDS
        while not (reason := search.stop_reason):
            began, spent = self.seconds, ledger.evaluations
            if began >= deadline and spent:
                return "seconds"
            if monitor.interrupted:
                return "interrupted"
            self._advance(min(pacer.allowance, search.problem.longest_slice))
            self._write_logs()
            now = self.seconds
            pacer.note(
                ledger.evaluations - spent, now - began, deadline - now, search.state.batch.size
            )
            monitor.progress(self)
            if now >= next_checkpoint:
                # First, since a resumed run cannot work out the details of an earlier best.
                self._write_results("running", None)
                self._write_checkpoint()
                cost = self.seconds - now
                next_checkpoint = now + max(CHECKPOINT_SECONDS, cost / CHECKPOINT_SHARE)
        replayed = ledger.evaluations == self.experiment.termination.replay_evaluations
        return "seconds" if replayed and reason == "evaluations" else reason

    def _timed(self, rows: Columns) -> Columns:
        """The loop reads no clock, so a row's time is interpolated within its slice."""
        (spent, began), now = self._logged_until, self.seconds
        self._logged_until = (self.search.ledger.evaluations, now)
        for name in ("best_so_far", "best", "mean", "worst"):
            rows[name][abs(rows[name]) > UNSCORED / MAX_POPULATION] = np.nan
        seconds = np.interp(rows["evaluations"], [spent, self._logged_until[0]], [began, now])
        return (
            rows | {"seconds": seconds.round(6)} | self.search.problem.logged(rows["best_so_far"])
        )

    def _write_logs(self) -> None:
        for name, source in self._sources().items():
            self._logs[name].write(source())

    def _write_checkpoint(self) -> None:
        sizes = {name: log.size for name, log in self._logs.items()}
        state = snapshot(self.search.loop)
        self.folder.write_checkpoint(
            Checkpoint(state, self.seconds, sizes, self.provenance.identity)
        )

    def _finish(self, reason: str) -> dict[str, Any]:
        self._write_logs()
        self._write_checkpoint()
        self._logs["generations.csv"].write(self._timed(self.search.closing_generation()))
        self._logs["improvements.csv"].write(self.search.drain_improvements())
        for observer in self.search.observers:
            self._logs[observer.file].write(observer.closing_rows(self.search.ledger.generations))
        status = "interrupted" if reason == "interrupted" else "completed"
        if status == "completed" and self.search.best is None:
            status, reason = "failed", "no_valid_evaluation"
        for note in self.notes:
            self.folder.log(note)
        self.folder.log(f"Stopped at evaluation {self.search.ledger.evaluations}: {reason}.")
        return self._write_results(status, reason)

    def _fail(self, error: Exception) -> dict[str, Any]:
        users = isinstance(error, ObjectiveError)
        self.folder.log(f"Failed: {error}" if users else traceback.format_exc())
        # An error in the objective leaves the state whole. One in ask, tell or a log may not.
        if self.search.ledger.pending and not isinstance(error, OSError):
            self._write_logs()
            self._write_checkpoint()
        return self._write_results(
            "failed", "error", error=str(error) if users else first_line(error)
        )

    def _write_results(self, status: str, reason: str | None, **extra: str) -> dict[str, Any]:
        metrics: dict[str, Any] = {}
        if best := self.search.best:
            answer = answer_of(self.search, self.experiment.algorithm, status != "running")
            metrics = answer.metrics
            record = {
                "best_fitness": best.fitness,
                "feasible": best.violation == 0,
                "violation": best.violation,
                "changes": self.search.ledger.changes,
                "solution": answer.solution,
            }
            self.folder.write_best(record | answer.particulars, answer.files)
        summary = self._summary(status, reason) | {"metrics": metrics | self.search.effort} | extra
        self.folder.write_summary(summary)
        return summary

    def _summary(self, status: str, reason: str | None) -> dict[str, Any]:
        search, best = self.search, self.search.best
        return waiting_summary(self.experiment, self.seed, self.provenance) | {
            "status": status,
            "best_fitness": best.fitness if best else None,
            "feasible": best is not None and best.violation == 0,
            "evaluations": search.ledger.evaluations,
            "invalid_evaluations": search.ledger.invalid,
            "generations": search.generations,
            "seconds": round(self.seconds, 6),
            "stop_reason": reason,
            "compiled": search.compiled,
            "notes": self.notes,
        }


def _unusable(path: Path, error: LayoutError) -> InputError:
    return InputError(
        f"{path} is sound, but does not fit this run as it is now planned ({error}). "
        "It is kept. Resume it with the version of evorun that wrote it."
    )


def require_usable_checkpoint(experiment: Experiment, seed: int, folder: RunFolder) -> None:
    """So that a resume can be refused before it changes anything. Damage is the run's to report."""
    with suppress(ValueError):
        state = read_checkpoint(path := folder.checkpoints[0]).state
        try:
            restore(Search(experiment, seed).loop, state)
        except LayoutError as error:
            raise _unusable(path, error) from error


def waiting_summary(experiment: Experiment, seed: int, provenance: Provenance) -> dict[str, Any]:
    """The summary of a run before its first evaluation."""
    return {
        "status": "waiting",
        "problem": provenance.problem,
        "algorithm": provenance.algorithm,
        "seed": seed,
        "direction": "maximize" if fitness_sign(experiment.problem) < 0 else "minimize",
        "objectives": experiment.problem.objectives,
        "best_fitness": None,
        "feasible": False,
        "evaluations": 0,
        "invalid_evaluations": 0,
        "generations": 0,
        "seconds": 0.0,
        "stop_reason": None,
        "metrics": {},
        "optimum": experiment.problem.best_possible,
        "inner_work": experiment.algorithm.inner_work or "local_search" in experiment.operators,
        "compiled": False,
        "notes": (),
        "versions": VERSIONS,
        "processor": PROCESSOR,
        "inputs": provenance.inputs,
        "fingerprint": provenance.fingerprint,
    }


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0]
