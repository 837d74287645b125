"""One run's evaluations: who is called, what is remembered, and when failures end the run."""

import itertools
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from evorun.problems.own.calls import Design, Reply
from evorun.problems.own.dispatch import Dispatcher
from evorun.problems.own.journal import JOURNAL_FILE, Entry, Journal, comparable
from evorun.problems.own.outcome import Outcome, outcome_of

from evorun.engine.context import ObjectiveError, RunContext, StoppedError
from evorun.engine.recheck import NOISY, Figures, recheck

if TYPE_CHECKING:
    from evorun.problems.own.base import OwnProblem

# A run that has never had a result stops after this many failed designs.
FAILURES_AT_THE_START = 5
MAX_LOGGED_FAILURES = 20
Key = tuple[Any, ...]


def values_of(design: Design) -> list[Any]:
    return list(design.values() if isinstance(design, dict) else design.tolist())


class Evaluator:
    """Evaluates one run's designs, with a cache, retries and a limit on failures."""

    def __init__(self, problem: "OwnProblem", context: RunContext) -> None:
        self._problem, self._context = problem, context
        self._folder = context.folder.path.absolute()
        # Costly outcomes, and the attempts that have failed for designs that have none yet.
        self.known: dict[Key, Outcome] = dict(problem.earlier_outcomes)
        self._attempts: dict[Key, int] = {}
        # The evaluation of each call that was a retry. Any thread can append to a list.
        self._retried: list[int] = []
        # The designs whose outcomes are known only from `record_file`.
        self._unconfirmed = set() if problem.noisy else set(self.known)
        self._has_confirmed = not self._unconfirmed
        self._failures = self._streak = 0
        self._first_error = ""
        self.last_succeeded = False
        self._has_succeeded = context.run_state.evaluations > context.run_state.invalid
        self._journal = self._dispatcher = None
        if problem.is_costly:
            self._journal = Journal(
                self._folder / JOURNAL_FILE, [*problem.columns], problem.objectives
            )
            if self._journal.rows:
                self._load_journal()
        if problem.is_costly or problem.timeout or problem.cluster or context.workers > 1:
            self._dispatcher = Dispatcher(problem.call(), context.workers, problem.cluster)

    def _key(self, values: list[Any], evaluation: int) -> Key:
        return (*values, evaluation) if self._problem.noisy else tuple(values)

    def _load_journal(self) -> None:
        for entry in self._problem.entries_in(self._folder / JOURNAL_FILE, is_own=True):
            self._note(self._key(entry.values, entry.evaluation), entry)
        # Failures that ended the run may have had a cause that is mended by now.
        streak = list(itertools.takewhile(lambda key: self.known[key].error, reversed(self.known)))
        ended_the_run = len(streak) == len(self.known) or len(streak) >= self._problem.max_failures
        for key in streak if ended_the_run else ():
            del self.known[key]

    def _note(self, key: Key, entry: Entry) -> None:
        if entry.attempt > 1:
            self._retried.append(entry.evaluation)
        if entry.outcome.error and entry.attempt <= self._problem.retries:
            self._attempts[key] = entry.attempt
        else:
            self._attempts.pop(key, None)
            self.known[key] = entry.outcome
            self._unconfirmed.discard(key)

    def seed_of(self, evaluation: int) -> int:
        return int(
            np.random.SeedSequence([self._context.seed, evaluation]).generate_state(1)[0] >> 1
        )

    def _new_folder(self, evaluation: int) -> Path:
        names = (f"{evaluation:06}-{number}" for number in itertools.count(1))
        return next(path for name in names if not (path := self._folder / "calls" / name).exists())

    def outcome_from(self, reply: Reply, evaluation: int) -> Outcome:
        problem = self._problem
        if reply.is_programming_error and evaluation <= 1:
            raise ObjectiveError(f"the first call failed:\n{reply.error}")
        if reply.error:
            return Outcome(error=reply.error)
        outcome = outcome_of(reply.result, problem.objectives, problem.tolerance)
        if len(outcome.residuals) and problem.maximize:
            raise ObjectiveError("residuals are minimised, so leave out problem.direction=maximize")
        return outcome

    def _evaluate(
        self, design: Design, evaluation: int, into: dict[Key, Outcome], key: Key
    ) -> None:
        """Runs in one of the dispatcher's threads."""
        assert self._dispatcher
        while key not in into:
            attempt, folder, began = (
                self._attempts.get(key, 0) + 1,
                self._new_folder(evaluation),
                time.monotonic(),
            )
            outcome = self.outcome_from(
                self._dispatcher.call(design, self.seed_of(evaluation), folder), evaluation
            )
            if self._journal is None:
                into[key] = outcome
                return
            entry = Entry(0, evaluation, attempt, values_of(design), outcome)
            place = f"calls/{folder.name}" if folder.exists() else ""
            self._journal.append(entry, time.monotonic() - began, place)
            self._note(key, entry)

    def _call_again(self, key: Key, evaluation: int) -> Figures:
        assert self._dispatcher
        design = self._problem.design(self._problem.point(key))
        self.known.pop(key, None)
        job = partial(self._evaluate, design, evaluation, self.known, key)
        if not self._dispatcher.run_all([job], self._context.interrupted):
            raise StoppedError(0)
        return self.known[key].figures

    def _confirm_record(self) -> None:
        """Evaluate the best designs of `record_file` again, until the best is one that has been."""
        problem, record = self._problem, self._problem.earlier_outcomes
        allowed = [k for k in record if not problem.screen(problem.design(problem.point(k)))[1]]
        confirmed = (self.known.get(key) for key in allowed if key not in self._unconfirmed)
        sort_keys = [problem.sort_key(each) for each in confirmed if each and each.valid]
        for key in sorted(allowed, key=lambda key: problem.sort_key(record[key])):
            if sort_keys and min(sort_keys) < problem.sort_key(record[key]):
                break
            if key not in self._unconfirmed:
                continue
            figures, tolerance = comparable(record[key], record.values())
            found = recheck(figures, partial(self._call_again, key), tolerance)
            if found.mismatch:
                raise ObjectiveError(
                    f"{problem.record_file} is not a record of this objective. Its best design was "
                    f"evaluated again, and {found.mismatch}. Leave out problem.record_file; "
                    "initial=FILE starts from saved designs without taking their scores"
                )
            if found.is_noisy:
                self._context.note(NOISY)
            sort_keys += [problem.sort_key(self.known[key])] * self.known[key].valid
        self._has_confirmed = True

    def outcomes(self, designs: list[Design], screened: list[Outcome | None]) -> list[Outcome]:
        """For the next evaluations. Those that have been screened out are not called."""
        assert self._dispatcher
        if not self._has_confirmed:
            self._confirm_record()
        first, known = self._context.run_state.evaluations + 1, self.known if self._journal else {}
        keys: list[Key] = []
        jobs: dict[Key, Any] = {}
        for evaluation, (design, rejection) in enumerate(
            zip(designs, screened, strict=True), first
        ):
            keys.append(
                self._key(values_of(design), evaluation) if self._journal else (evaluation,)
            )
            if rejection is None and keys[-1] not in known:
                jobs.setdefault(
                    keys[-1], partial(self._evaluate, design, evaluation, known, keys[-1])
                )

        def ready() -> int:
            return next(
                (at for at, key in enumerate(keys) if key in jobs and key not in known), len(keys)
            )

        uncounted = list(reversed(jobs))

        def should_stop() -> bool:
            # In order, so that the workers cannot change which failure ends a run.
            while uncounted and uncounted[-1] in known:
                self.count(known[uncounted.pop()])
            return self._context.interrupted() or (
                self._context.out_of_time() and first + ready() > 1
            )

        finished = self._dispatcher.run_all(list(jobs.values()), should_stop)
        should_stop()
        if not finished:
            raise StoppedError(ready() if self._journal else 0)
        return [rejection or known[key] for key, rejection in zip(keys, screened, strict=True)]

    @property
    def calls(self) -> int | None:
        return self._journal.rows if self._journal else None

    @property
    def effort(self) -> dict[str, int]:
        """Of a costly run. A retry is one of the calls, but is no evaluation."""
        return {} if self.calls is None else {"calls": self.calls, "retries": len(self._retried)}

    @property
    def in_this_process(self) -> bool:
        return self._dispatcher is None

    def _tell_of_failure(self) -> None:
        """Only once it is clear that the run goes on."""
        self._context.note(
            f"A design failed ({self._first_error}). Such designs rank last; see run.log."
        )

    def count(self, outcome: Outcome) -> Outcome:
        """Raises ObjectiveError once too many have failed."""
        self.last_succeeded = not outcome.error
        if self.last_succeeded:
            if not self._has_succeeded and self._failures:
                self._tell_of_failure()
            self._streak, self._has_succeeded = 0, True
            return outcome
        self._streak, self._failures = self._streak + 1, self._failures + 1
        if self._failures <= MAX_LOGGED_FAILURES:
            self._context.folder.log(f"A design failed:\n{outcome.error}")
        if self._failures == 1:
            self._first_error = outcome.error.splitlines()[-1]
            if self._has_succeeded:
                self._tell_of_failure()
        if self._streak >= (
            self._problem.max_failures if self._has_succeeded else FAILURES_AT_THE_START
        ):
            raise ObjectiveError(
                f"{self._streak} designs in a row failed, the last with:\n{outcome.error}"
            )
        return outcome

    def close(self) -> None:
        for part in (self._dispatcher, self._journal):
            if part:
                part.close()
