"""A search with its folder: logs, checkpoints, the clock and the summary."""

import platform
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

import evorun
from evorun.compiled.kernels import COMPILER_VERSION, PROCESSOR
from evorun.compiled.timing import working_seconds
from evorun.engine.answer import answer_of
from evorun.engine.context import UNSCORED, ObjectiveError, RunContext, StoppedError
from evorun.engine.noisy_search import search_for
from evorun.engine.pacing import Pacer
from evorun.engine.protocols import LogsColumns, NeedsRunContext
from evorun.engine.resuming import refusing_other_layouts, resumed
from evorun.engine.scoring import fitness_sign
from evorun.engine.search import Experiment
from evorun.engine.tables import Columns
from evorun.records.checkpoint import Checkpoint, read_checkpoint
from evorun.records.folder import RunFolder
from evorun.records.log_writer import Log
from evorun.records.migrations import method_has_changed
from evorun.settings import MAX_POPULATION
from evorun.user_code import place_of_error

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
    """Whoever shows a run's progress, and can interrupt it."""

    @property
    def interrupted(self) -> bool: ...

    def progress(self, run: "Run") -> None: ...

    def note(self, message: str) -> None: ...


@dataclass(frozen=True)
class Provenance:
    """What a run is of, and what must stay the same for it to be resumed."""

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
        self.search = search_for(experiment, seed, cores)
        self._logs: dict[str, Log] = {}
        self._logged_until = (0, self.seconds)

    @property
    def seconds(self) -> float:
        return self._clock_offset + working_seconds()

    @property
    def share_done(self) -> float:
        run_state, limits = self.search.run_state, self.search.loop.limits
        shares = (
            run_state.evaluations / self.experiment.termination.most_evaluations,
            run_state.generations / limits.generations,
            self.seconds / self.experiment.termination.deadline,
        )
        return min(1.0, max(shares))

    @property
    def notes(self) -> tuple[str, ...]:
        observed = (note for observer in self.search.observers for note in observer.notes())
        own = self.experiment.algorithm.notes(self.search.state)
        read = (*self.search.problem.notes(), *self.experiment.notes)
        return (*read, *own, *observed, *self.search.notes)

    @property
    def _seconds_left(self) -> float:
        return self.experiment.termination.deadline - self.search.seconds_needed(self.seconds)

    def execute(self, monitor: Monitor) -> dict[str, Any]:
        """Run to the end or to an interruption, and return the summary."""
        with ExitStack() as stack:
            log_sizes = self._resume(monitor)
            stack.callback(self.search.thread_pool.release)
            self.folder.write_summary(self._summary("running", None))
            for name in self._sources():
                log = Log(self.folder.path / name, log_sizes.get(name, 0))
                self._logs[name] = stack.enter_context(closing(log))
            try:
                context = self._context(monitor)
                if isinstance(problem := self.search.problem, NeedsRunContext):
                    stack.enter_context(problem.serving(context))
                return self._finish(self._search(monitor))
            except Exception as error:
                return self._fail(error)

    def _context(self, monitor: Monitor) -> RunContext:
        search, traits = self.search, self.search.problem.traits
        workers = self._cores if traits.uses_workers else 1
        if traits.costly and workers > 1 and self.experiment.algorithm.proposes_few:
            monitor.note(f"To keep all {workers} workers busy, add algorithm.batch={workers}.")
        # The noise of a batch that is scored in one call may depend on where it is cut.
        is_seeded_whole = not (traits.repeatable or traits.uses_workers)
        search.loop.limits.whole_batches = workers > 1 or traits.costly or is_seeded_whole
        return RunContext(
            folder=RunFolder(self.folder.path.absolute()),
            seed=self.seed,
            workers=workers,
            run_state=search.run_state,
            interrupted=lambda: monitor.interrupted,
            out_of_time=lambda: self._seconds_left <= 0,
            note=monitor.note,
        )

    def _advance(self, evaluations: int) -> None:
        try:
            self.search.advance(evaluations)
        except StoppedError as stopped:
            # What has been paid for is counted.
            limits = self.search.loop.limits
            whole_batches, limits.whole_batches = limits.whole_batches, False
            self.search.advance(stopped.ready)
            limits.whole_batches = whole_batches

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
                with refusing_other_layouts(path):
                    checkpoint = read_checkpoint(path)
                    for name in self._sources():
                        log, size = self.folder.path / name, checkpoint.log_sizes.get(name, 0)
                        if not log.exists() or log.stat().st_size < size:
                            raise ValueError(f"{name} has lost rows since")
                    self.search = resumed(self.search, checkpoint)
            except ValueError as error:
                message = f"{path} is unusable ({error}). Going back to the state before it."
                self.folder.log(message)
                monitor.note(message)
                # Set aside, so that it never takes the place of a sound one.
                path.replace(path.with_suffix(".damaged"))
                continue
            self._clock_offset = checkpoint.seconds - working_seconds()
            self._logged_until = (self.search.run_state.evaluations, checkpoint.seconds)
            self.folder.log(f"Resumed at evaluation {self.search.run_state.evaluations}.")
            if method_has_changed(checkpoint):
                message = (
                    f"{self.provenance.algorithm} has changed since this run began. The run goes "
                    "on from its saved population and best, which are evaluated again."
                )
                self.folder.log(message)
                monitor.note(message)
            return checkpoint.log_sizes
        self.folder.log(f"Started {self.provenance.algorithm} on {self.provenance.problem}.")
        return {}

    def _search(self, monitor: Monitor) -> str:
        """Advance slice by slice, and return the reason for stopping."""
        search, run_state = self.search, self.search.run_state
        algorithm, genes = self.experiment.algorithm, search.state.batch.genomes.size
        heavy = algorithm.inner_work and genes > SURELY_HEAVY_GENES
        pacer = Pacer(search.thread_pool, 1 if search.loop.interpreted else search.threads, heavy)
        longest_slice = search.problem.traits.longest_slice
        next_checkpoint = self.seconds + CHECKPOINT_SECONDS
        while not (reason := search.stop_reason):
            began, spent = self.seconds, run_state.evaluations
            if self._seconds_left <= 0 and spent:
                search.time_out()
                continue
            if monitor.interrupted:
                return "interrupted"
            self._advance(min(pacer.allowance, longest_slice))
            self._write_logs()
            now, made = self.seconds, run_state.evaluations - spent
            pacer.note(made, now - began, self._seconds_left, search.state.batch.size)
            monitor.progress(self)
            if now >= next_checkpoint:
                # First, since a resumed run cannot work out the details of an earlier best.
                self._write_results("running", None)
                self._write_checkpoint()
                cost = self.seconds - now
                next_checkpoint = now + max(CHECKPOINT_SECONDS, cost / CHECKPOINT_SHARE)
        replayed = run_state.evaluations == self.experiment.termination.replay_evaluations
        return "seconds" if replayed and reason == "evaluations" else reason

    @cached_property
    def _logging_problem(self) -> LogsColumns | None:
        problem = self.search.problem
        return problem if isinstance(problem, LogsColumns) else None

    def _timed(self, rows: Columns) -> Columns:
        """The loop reads no clock, so a row's time is interpolated within its slice."""
        (spent, began), now = self._logged_until, self.seconds
        self._logged_until = (self.search.run_state.evaluations, now)
        for name in ("best_so_far", "best", "mean", "worst"):
            rows[name][abs(rows[name]) > UNSCORED / MAX_POPULATION] = np.nan
        seconds = np.interp(rows["evaluations"], [spent, self._logged_until[0]], [began, now])
        own = self._logging_problem.logged(rows["best_so_far"]) if self._logging_problem else {}
        return rows | {"seconds": seconds.round(6)} | own

    def _write_logs(self) -> None:
        for name, source in self._sources().items():
            self._logs[name].write(source())

    def _write_checkpoint(self) -> None:
        sizes = {name: log.size for name, log in self._logs.items()}
        state = self.search.saved_state()
        self.folder.write_checkpoint(
            Checkpoint(state, self.seconds, sizes, self.provenance.identity)
        )

    def _finish(self, reason: str) -> dict[str, Any]:
        self._write_logs()
        self._write_checkpoint()
        self._logs["generations.csv"].write(self._timed(self.search.closing_generation()))
        self._logs["improvements.csv"].write(self.search.closing_improvements())
        for observer in self.search.observers:
            self._logs[observer.file].write(
                observer.closing_rows(self.search.run_state.generations)
            )
        status = "interrupted" if reason == "interrupted" else "completed"
        if status == "completed" and self.search.best is None:
            status, reason = "failed", "no_valid_evaluation"
        for note in self.notes:
            self.folder.log(note)
        self.folder.log(f"Stopped at evaluation {self.search.run_state.evaluations}: {reason}.")
        return self._write_results(status, reason)

    def _fail(self, error: Exception) -> dict[str, Any]:
        users = isinstance(error, ObjectiveError)
        self.folder.log(f"Failed: {error}" if users else traceback.format_exc())
        # A log that could not be written has lost rows.
        if self.search.is_whole and not isinstance(error, OSError):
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
                **self.search.uncertainty(of_each_point=True),
                "feasible": best.violation == 0,
                "violation": best.violation,
                "changes": self.search.run_state.changes,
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
            **search.uncertainty(),
            "feasible": best is not None and best.violation == 0,
            "evaluations": search.run_state.evaluations,
            "invalid_evaluations": search.run_state.invalid,
            "generations": search.generations,
            "seconds": round(self.seconds, 6),
            "stop_reason": reason,
            "compiled": search.compiled,
            "notes": self.notes,
        }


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
    return f"{type(error).__name__}: {error}".splitlines()[0] + place_of_error(error)
