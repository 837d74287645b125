"""What a user's function and a user's command have in common."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from evorun.problems.own.calls import Call, Design, call_here
from evorun.problems.own.design_space import DeclaredSpace
from evorun.problems.own.evaluator import Evaluator, Key, values_of
from evorun.problems.own.journal import JOURNAL_FILE, Entry, read_journal
from evorun.problems.own.outcome import Outcome, margins_of
from pydantic import AfterValidator, BeforeValidator, Field

from evorun import user_code
from evorun.compiled import Array, Routine
from evorun.engine.context import UNSCORED, ObjectiveError, RunContext
from evorun.engine.interfaces import Traits
from evorun.engine.population import Population
from evorun.engine.recheck import Figures
from evorun.engine.responses import Responses
from evorun.engine.run_state import RunState
from evorun.errors import InputError
from evorun.inputs.text import error_at
from evorun.records.files import read_record
from evorun.records.folder import RunFolder
from evorun.settings import Count, InputFile, NonNegative, Omissible, Positive, Real, Whole

Reference = Annotated[str, AfterValidator(user_code.absolute)]


def _existing(path: Path) -> Path:
    if not (path := path.expanduser().resolve()).exists():
        raise ValueError(f"there is no file or folder at {path}")
    return path


Dependencies = Annotated[
    list[Annotated[Path, AfterValidator(_existing)]],
    BeforeValidator(lambda given: given if isinstance(given, list) else [given]),
]
Scorer = Callable[[Population, int, int], None]
COSTLY_EVALUATIONS_PER_GENE = 100


class ScoringState:
    """The evaluator of one run, and the details of its best design so far."""

    def __init__(self, evaluator: Evaluator, context: RunContext) -> None:
        self.evaluator, self.context = evaluator, context
        # The violation and the cost to beat, and the values and details of their design.
        self.best_key = (np.inf, np.inf)
        self.details: tuple[list[Any], dict[str, Any]] = ([], {})


class OwnProblem(DeclaredSpace):
    """A problem whose objective is the user's own function or program."""

    direction: Literal["minimize", "maximize"]
    objective_count: Annotated[Count, Field(le=30)]
    reference: list[Real] | None
    tolerance: NonNegative
    noisy: bool
    precheck: Reference | None
    timeout: Positive | None
    retries: Annotated[Whole, Field(le=100)]
    max_failures: Count
    record_file: InputFile | None
    depends_on: Omissible[Dependencies] = None
    cluster: str | None

    def call(self) -> Call:
        raise NotImplementedError

    @property
    def maximize(self) -> bool:
        return self.direction == "maximize"

    @property
    def objectives(self) -> int:
        return self.objective_count

    @property
    def reference_point(self) -> Sequence[float] | None:
        return self.reference

    @property
    def traits(self) -> Traits:
        return Traits(
            costly=self.is_costly,
            reloads_code=bool(self.is_costly or self.timeout or self.cluster),
            repeatable=not self.noisy,
            uses_workers=self.uses_workers,
            parallel_safe=False,
            preferred_algorithm=self._preferred_algorithm,
        )

    @property
    def is_costly(self) -> bool:
        return True

    @property
    def uses_workers(self) -> bool:
        return True

    @property
    def default_evaluations(self) -> int:
        if self.is_costly:
            return COSTLY_EVALUATIONS_PER_GENE * self.space.length
        return super().default_evaluations

    @property
    def _preferred_algorithm(self) -> str:
        if self.objectives > 1:
            return "nsga2" if self.objectives == 2 else "sms_emoa"
        return "auto" if self.type == "reals" else "ga"

    def capability(self, name: str) -> Any:
        if name == "responses":
            # They are kept only once a method has asked for them.
            return vars(self).setdefault("responses", Responses(self.tolerance))
        return self.gene_kinds if name == "gene_kinds" else None

    def code(self) -> dict[str, str]:
        """References to the user's Python code, by key."""
        return {"precheck": self.precheck} if self.precheck else {}

    def input_files(self) -> dict[str, Path]:
        files = super().input_files()
        for key, reference in self.code().items():
            if found := user_code.file_and_name(reference):
                files[f"{key}_source"] = found[0]
            files |= {f"imports.{name}": p for name, p in user_code.imports_of(reference).items()}
        return files | {f"depends_on.{at}": path for at, path in enumerate(self.depends_on or ())}

    def entries_in(self, path: Path, is_own: bool = False) -> Iterator[Entry]:
        """With each design's values as the user's code would get them."""
        for entry in read_journal(path, self.columns, self.objectives, is_own):
            try:
                yield entry._replace(values=values_of(self.design(self.point(entry.values))))
            except ValueError as error:
                raise error_at(
                    path, entry.line, f"this is no design of the problem: {error}"
                ) from error

    @cached_property
    def earlier_outcomes(self) -> dict[Key, Outcome]:
        entries = self.entries_in(self.record_file) if self.record_file else ()
        return {tuple(entry.values): entry.outcome for entry in entries if entry.outcome.valid}

    def sort_key(self, outcome: Outcome) -> tuple[float, float]:
        sign = -1 if self.maximize else 1
        return outcome.violation, sign * outcome.objectives[0] if outcome.objectives else UNSCORED

    def starting_points(self, room: int) -> list[Array]:
        earlier = self.earlier_outcomes
        return [
            self.point(key)
            for key in sorted(earlier, key=lambda k: self.sort_key(earlier[k]))[:room]
        ]

    @cached_property
    def _precheck(self) -> Any:
        return self.precheck and user_code.load_function(self.precheck)

    def screen(self, design: Design) -> tuple[dict[str, float], Outcome | None]:
        """The cheap constraints' margins, and the design's outcome if it breaks any."""
        if not self._precheck:
            return {}, None
        reply = call_here(self._precheck, design, None)
        if reply.error:
            raise ObjectiveError(f"problem.precheck failed:\n{reply.error}")
        rejection = Outcome(margins=margins_of(reply.result, "precheck"))
        return rejection.margins, rejection if rejection.violation != 0 else None

    def for_one_run(self, seed: int) -> Self:
        copy = self.model_copy()
        vars(copy)["seed"] = seed
        return copy

    @contextmanager
    def serving(self, context: RunContext) -> Iterator[None]:
        with closing(Evaluator(self, context)) as evaluator:
            state = vars(self)["scoring_state"] = ScoringState(evaluator, context)
            state.best_key = (
                context.run_state.best.violations[0],
                context.run_state.best.costs[0, 0],
            )
            with suppress(InputError, OSError, KeyError):
                saved = read_record(context.folder.solution)
                # A front has no details, and its solution is no design.
                details = saved["details"]
                state.details = values_of(self.design(self.point(saved["solution"]))), details
            vars(self)["scoring"] = self.scorer(state)
            try:
                yield
            finally:
                del vars(self)["scoring_state"], vars(self)["scoring"]

    @contextmanager
    def _outside_a_run(self, seed: int) -> Iterator[Self]:
        """Outside a run, as when one is verified, calls are made afresh in a temporary folder."""
        copy, unscored = self.model_copy(), self.space.population(1, self.objectives)
        vars(copy).update(earlier_outcomes={}, responses=None)
        with tempfile.TemporaryDirectory() as folder, user_code.shielded():
            run_state = RunState(best=unscored, front=unscored, reference=np.zeros(0))
            with copy.serving(
                RunContext(RunFolder(Path(folder)), seed, 1, run_state, bool, bool, print)
            ):
                yield copy

    def _score_outside_a_run(self, batch: Population, start: int, stop: int) -> None:
        with self._outside_a_run(vars(self).get("seed", 0)) as copy:
            copy._score(batch, start, stop)

    def evaluate_afresh(self, point: Array, seed: int) -> Figures:
        with self._outside_a_run(seed) as copy:
            return copy._outcomes(vars(copy)["scoring_state"], [self.design(point)])[0].figures

    def recorded_evaluation(self, folder: RunFolder) -> tuple[Array, Figures] | None:
        path = folder.path / JOURNAL_FILE
        if not (path.exists() and path.read_bytes().count(b"\n") > 1):
            return None
        valid = (entry for entry in self.entries_in(path, is_own=True) if entry.outcome.valid)
        best = min(valid, key=lambda entry: self.sort_key(entry.outcome), default=None)
        return (self.point(best.values), best.outcome.figures) if best else None

    def outcomes_here(
        self, state: ScoringState, designs: list[Design], first: int
    ) -> list[Outcome]:
        """Of calls in this process, the first being this evaluation."""
        raise NotImplementedError

    def _outcomes(self, state: ScoringState, designs: list[Design]) -> list[Outcome]:
        first = state.context.run_state.evaluations + 1
        if state.evaluator.in_this_process and not self.precheck:
            return self.outcomes_here(state, designs, first)
        margins, screened = zip(*map(self.screen, designs), strict=True)
        if state.evaluator.in_this_process:
            pairs = enumerate(zip(designs, screened, strict=True), first)
            found = [v or self.outcomes_here(state, [design], at)[0] for at, (design, v) in pairs]
        else:
            found = state.evaluator.outcomes(designs, list(screened))
        pairs_found = zip(found, margins, strict=True)
        return [replace(each, margins=cheap | each.margins) for each, cheap in pairs_found]

    def _store_score(self, batch: Population, row: int, outcome: Outcome) -> None:
        unscored = -UNSCORED if self.maximize else UNSCORED
        batch.costs[row] = (outcome.objectives or unscored) if outcome.valid else np.nan
        batch.violations[row] = outcome.violation

    def describe_draws(self, batch: Population) -> list[dict[str, Any]]:
        designs = list(map(self.design, batch.genomes))
        outcomes = self._outcomes(vars(self)["scoring_state"], designs)
        for row, outcome in enumerate(outcomes):
            self._store_score(batch, row, outcome)
        return list(map(_details, outcomes))

    def remember_details(self, point: Array, details: dict[str, Any]) -> None:
        vars(self)["scoring_state"].details = values_of(self.design(point)), details

    def store_outcome(
        self, state: ScoringState, batch: Population, row: int, outcome: Outcome
    ) -> None:
        self._store_score(batch, row, outcome)
        if not outcome.valid:
            return
        if outcome.objectives and (responses := vars(self).get("responses")):
            responses.rows[row] = outcome.response
        if (key := self.sort_key(outcome)) < state.best_key:
            state.best_key = key
            state.details = values_of(self.design(batch.genomes[row])), _details(outcome)

    def scorer(self, state: ScoringState) -> Scorer:
        def score(batch: Population, start: int, stop: int) -> None:
            designs = [self.design(batch.genomes[row]) for row in range(start, stop)]
            for row, outcome in enumerate(self._outcomes(state, designs), start):
                self.store_outcome(state, batch, row, outcome)

        return score

    def _score(self, batch: Population, start: int, stop: int) -> None:
        (self.__dict__.get("scoring") or self._score_outside_a_run)(batch, start, stop)

    def objective(self) -> Routine:
        # A missing function or a bad record is refused before the run.
        _ = self._precheck, self.earlier_outcomes
        return Routine(OwnProblem._score, self)

    def details(self, point: Array) -> dict[str, Any]:
        """From memory: asking the user's code again would be a call outside the budget."""
        if (state := vars(self).get("scoring_state")) is None:
            return {}
        values = values_of(self.design(point))
        if not self.noisy and (known := state.evaluator.known.get(tuple(values))):
            cheap, _ = self.screen(self.design(point))
            return _details(replace(known, margins=cheap | known.margins))
        return dict(state.details[1]) if state.details[0] == values else {}

    def metrics(self, point: Array) -> dict[str, Any]:
        details = self.details(point)
        margins = {f"margin_{name}": value for name, value in details.get("margins", {}).items()}
        recorded = details.get("recorded", {}).items()
        return {name: value for name, value in recorded if not isinstance(value, list)} | margins

    def effort(self) -> dict[str, int]:
        state = vars(self).get("scoring_state")
        return state.evaluator.effort if state else {}


def _details(outcome: Outcome) -> dict[str, Any]:
    return {
        k: v for k, v in {"margins": outcome.margins, "recorded": outcome.recorded}.items() if v
    }
