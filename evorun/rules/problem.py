"""A classification task whose points are rule lists."""

from functools import cached_property
from typing import Any

import numpy as np
from pydantic import ValidationError

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.population import Population
from evorun.engine.protocols import Confirmation
from evorun.learning.columns import ModelColumns
from evorun.learning.examples import Rows
from evorun.learning.model_problem import SIZE_CLASSES, ModelProblem, size_class_of
from evorun.rules.matching import (
    Matcher,
    RowSets,
    class_sets,
    classify_rows,
    count_both,
    matcher_for,
    row_sets,
)
from evorun.rules.model import RuleModel
from evorun.rules.space import Cases, RuleLists, levels_of, rule_lists_of, size_of

# In the search, a rule or a condition must be worth this much of one row.
ROWS_PER_SIZE = 0.1


class _Scorer(Struct):
    cases: Cases
    matcher: Matcher
    right: Array
    # The size adds to the errors, or multiplies them.
    added: float
    power: float


@kernel
def _score(scorer: _Scorer, batch: Population, start: int, stop: int) -> None:
    for member in range(start, stop):
        classify_rows(scorer.matcher, batch.genomes[member])
        wrong, size = scorer.matcher.sets.rows, size_of(scorer.cases, batch.genomes[member])
        for label in range(len(scorer.right)):
            wrong -= count_both(scorer.matcher.given[label], scorer.right[label])
        error = (wrong + scorer.added * size) / scorer.matcher.sets.rows
        batch.costs[member, 0] = error * (1.0 + size) ** scorer.power


@kernel
def rule_size_class(cases: Cases, genome: Array) -> int:
    return size_class_of(size_of(cases, genome))


def rules_solution(model: RuleModel) -> list[Any]:
    return [rule.model_dump(exclude_none=True) for rule in model.rules]


def rules_point(solution: Any, space: RuleLists, columns: ModelColumns) -> Array:
    try:
        return RuleModel(table=columns, rules=solution).genome(space)
    except ValidationError as error:
        raise ValueError("it is not a list of rules") from error


class RuleTask(ModelProblem):
    """A classification task whose model is a rule list."""

    lists: Any

    @property
    def space(self) -> RuleLists:
        return rule_lists_of(self.lists)

    def _sets(self, rows: Rows) -> tuple[RowSets, Array]:
        levels = levels_of(rows.inputs, self.space.cuts)
        return row_sets(levels, self.space.cases.tops), class_sets(rows.targets, self.space.classes)

    @cached_property
    def _training(self) -> tuple[RowSets, Array]:
        return self._sets(self.examples.train)

    @cached_property
    def _selection(self) -> tuple[RowSets, Array]:
        return (
            self._sets(self.examples.validation)
            if len(self.examples.validation)
            else self._training
        )

    def _scorer(self, sets: RowSets, right: Array, added: float, power: float) -> Routine:
        matcher = matcher_for(sets, self.space.classes)
        scorer = _Scorer(
            cases=self.space.cases, matcher=matcher, right=right, added=added, power=power
        )
        return Routine(_score, scorer)

    def objective(self) -> Routine:
        return self._scorer(*self._training, ROWS_PER_SIZE, 0.0)

    def confirmation(self) -> Confirmation:
        final = self._scorer(*self._selection, 0.0, self.task.size_power)
        return Confirmation(final, Routine(rule_size_class, self.space.cases), SIZE_CLASSES)

    @property
    def default_evaluations(self) -> int:
        return min(500_000, max(20_000, 10**10 // len(self.examples.train)))

    def model(self, point: Array) -> RuleModel:
        return RuleModel.of(point, self.space, self.examples.columns)

    def solution(self, point: Array) -> list[Any]:
        return rules_solution(self.model(point))

    def point(self, solution: Any) -> Array:
        return rules_point(solution, self.space, self.examples.columns)

    def details(self, point: Array) -> dict[str, Any]:
        return {"in_short": "; ".join(self.model(point).lines())}

    def metrics(self, point: Array) -> dict[str, Any]:
        return super().metrics(point) | {"rules": len(self.model(point).rules)}

    def artifacts(self, point: Array) -> dict[str, str]:
        model, rows = self.model(point), self.examples.train
        deciding, right = model.deciding(rows.inputs), model.predict(rows.inputs) == rows.targets
        lines = [
            f"# The first rule that matches decides. Counts are of {len(rows):,} training rows."
        ]
        for number, line in enumerate(model.lines()):
            support = int(np.sum(own := deciding == number))
            accuracy = f", accuracy {right[own].mean():.1%}" if support else ""
            lines.append(f"{line}  (support {support:,}{accuracy})")
        return super().artifacts(point) | {"rules.txt": "\n".join([*lines, ""])}
