"""problem=python: the user's own function."""

import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from evorun.problems.own.base import OwnProblem, Reference, Session
from evorun.problems.own.calls import Design, FunctionCall, Reply, call_here
from pydantic import model_validator

from evorun import user_code
from evorun.compiled import Routine
from evorun.compiled.foreign import compiled_score
from evorun.engine.evaluation import point_by_point
from evorun.engine.venue import ObjectiveError


def _stacked(designs: list[Any]) -> Design:
    if isinstance(designs[0], dict):
        return {name: np.array([design[name] for design in designs]) for name in designs[0]}
    return np.array(designs)


def _rows(result: Any, count: int) -> list[Any]:
    """Each design's part of a batch's result, in which every array has a row for each."""
    if isinstance(result, Mapping):
        parts = {name: _rows(value, count) for name, value in result.items()}
        return [{name: rows[row] for name, rows in parts.items()} for row in range(count)]
    if np.shape(result)[:1] != (count,):
        raise ObjectiveError(
            f"with problem.batch, each array must have a row for each of the {count} designs, "
            f"but one has the shape {np.shape(result)}"
        )
    return list(np.asarray(result).tolist())


class PythonFunction(OwnProblem):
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
        return compiled_score(self._function, self.space.row())

    def call(self) -> FunctionCall:
        return FunctionCall(str(self.function), self.timeout, tuple(sys.path))

    def objective(self) -> Routine:
        if self._function and self._compiled:
            return point_by_point(self._compiled, self.space.row())
        return super().objective()

    def outcomes_here(self, session: Session, designs: list[Design], first: int) -> list[Any]:
        evaluator, function, single, found = (
            session.evaluator,
            self._function,
            self.objectives == 1,
            [],
        )
        seeds = map(evaluator.seed_of, range(first, first + len(designs))) if self.noisy else None
        if self.batch:
            whole = call_here(function, _stacked(designs), next(seeds) if seeds else None)
            if whole.error:
                raise ObjectiveError(f"the function failed on a batch:\n{whole.error}")
            replies: Any = map(Reply, _rows(whole.result, len(designs)))
        else:
            replies = (call_here(function, d, next(seeds) if seeds else None) for d in designs)
        for evaluation, reply in enumerate(replies, first):
            outcome = (
                None
                if single and isinstance(reply.result, float)
                else evaluator.judge(reply, evaluation)
            )
            evaluator.count(outcome)
            found.append(outcome or reply.result)
        return found
