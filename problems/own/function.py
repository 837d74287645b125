"""problem=python: the user's own function."""

import sys
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from evorun.problems.own.base import OwnProblem, Reference, Scorer, ScoringState
from evorun.problems.own.calls import Design, FunctionCall, Reply, call_here, failed_reply
from evorun.problems.own.outcome import Outcome
from pydantic import model_validator

from evorun import user_code
from evorun.compiled import Routine
from evorun.compiled.foreign import compiled_score
from evorun.engine.context import ObjectiveError
from evorun.engine.evaluation import point_by_point
from evorun.engine.population import Population


def _stacked(designs: list[Any]) -> Design:
    if isinstance(designs[0], dict):
        return {name: np.array([design[name] for design in designs]) for name in designs[0]}
    return np.array(designs)


def _rows(result: Any, count: int) -> list[Any]:
    """Each design's part of a batch's result, in which every array has a row for each."""
    if isinstance(result, Mapping):
        parts = {name: _rows(value, count) for name, value in result.items()}
        return [{name: rows[row] for name, rows in parts.items()} for row in range(count)]
    wanted = f"with problem.batch, each array must have a row for each of the {count} designs"
    try:
        array = np.asanyarray(result)
    except ValueError as error:
        raise ObjectiveError(f"{wanted}, but one has rows of unequal lengths") from error
    if array.shape[:1] != (count,):
        raise ObjectiveError(f"{wanted}, but one has the shape {array.shape}")
    return list(array if array.ndim > 1 else array.tolist())


class PythonFunction(OwnProblem):
    """An objective that a Python function computes."""

    function: Reference | None
    batch: bool
    costly: bool

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.function is None:
            raise ValueError("problem.function is required, as in model.py:cost")
        if self.batch and (self.costly or self.timeout or self.cluster):
            raise ValueError("problem.batch cannot go with costly, timeout or cluster")
        if self.record_file and not self.costly:
            raise ValueError("problem.record_file needs problem.costly=true")
        return self

    @property
    def is_costly(self) -> bool:
        return self.costly

    @property
    def uses_workers(self) -> bool:
        return not self.batch and self._compiled is None

    @cached_property
    def _function(self) -> Any:
        return user_code.load_function(str(self.function))

    @cached_property
    def _compiled(self) -> Routine | None:
        plain = self.variables or self.batch or self.costly or self.precheck or self.timeout
        if plain or self.cluster or self.noisy or self.objectives > 1 or self.type == "bits":
            return None
        return compiled_score(self._function, self.vector.low if self.vector else self.space.row())

    def code(self) -> dict[str, str]:
        return {"function": str(self.function)} | super().code()

    def call(self) -> FunctionCall:
        return FunctionCall(user_code.portable(str(self.function)), self.timeout, tuple(sys.path))

    def objective(self) -> Routine:
        if self._function and self._compiled:
            score = self.vector.score_of_genes(self._compiled) if self.vector else self._compiled
            return point_by_point(score, self.space.row())
        return super().objective()

    def outcomes_here(
        self, state: ScoringState, designs: list[Design], first: int
    ) -> list[Outcome]:
        evaluator, numbers = state.evaluator, range(first, first + len(designs))
        seeds = (evaluator.seed_of(number) if self.noisy else None for number in numbers)
        if self.batch:
            replies: Any = map(
                Reply, _rows(self._batch_result(_stacked(designs), next(seeds)), len(designs))
            )
        else:
            replies = map(partial(call_here, self._function), designs, seeds)
        return [
            evaluator.count(evaluator.outcome_from(*pair))
            for pair in zip(replies, numbers, strict=True)
        ]

    def _batch_result(self, designs: Design, seed: int | None) -> Any:
        reply = call_here(self._function, designs, seed)
        if reply.error:
            raise ObjectiveError(f"the function failed on a batch:\n{reply.error}")
        return reply.result

    def scorer(self, state: ScoringState) -> Scorer:
        """A cheap function of reals that returns bare numbers is spared all wrapping."""
        evaluator, function, vector = state.evaluator, self._function, self.vector
        plain = self.objectives == 1 and evaluator.in_this_process
        if vector is None or not plain or self.noisy or self.precheck:
            return super().scorer(state)

        def store_reply(batch: Population, row: int, offset: int, reply: Reply) -> None:
            outcome = evaluator.outcome_from(
                reply, state.context.run_state.evaluations + 1 + offset
            )
            self.store_outcome(state, batch, row, evaluator.count(outcome))

        def score_together(batch: Population, start: int, stop: int) -> None:
            result = self._batch_result(vector.designs(batch.genomes[start:stop]), None)
            if (
                isinstance(result, np.ndarray)
                and result.shape == (stop - start,)
                and result.dtype.kind == "f"
            ):
                batch.costs[start:stop, 0] = result
            else:
                for offset, part in enumerate(_rows(result, stop - start)):
                    store_reply(batch, start + offset, offset, Reply(part))

        def score_each(batch: Population, start: int, stop: int) -> None:
            designs, costs = vector.designs(batch.genomes[start:stop]), batch.costs
            for row in range(start, stop):
                try:
                    result = function(designs[row - start].copy())
                except (Exception, SystemExit) as error:
                    store_reply(batch, row, row - start, failed_reply(error))
                    continue
                if isinstance(result, float) and evaluator.last_succeeded:
                    costs[row, 0] = result
                else:
                    store_reply(batch, row, row - start, Reply(result))

        return score_together if self.batch else score_each
