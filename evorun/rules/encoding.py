"""Rule lists for a classification task or a maze."""

from typing import Annotated, Self

from pydantic import Field

from evorun.engine.interfaces import Encoding, Problem
from evorun.errors import IncompatibleError
from evorun.learning.task import LearningTask
from evorun.rules.problem import RuleTask
from evorun.rules.space import RuleLists
from evorun.settings import Count


class RuleCode(Encoding):
    """Encodes a classifier or a policy as an ordered list of rules."""

    max_rules: Annotated[Count, Field(le=1000)] | None

    def suited_to(self, problem: Problem) -> Self:
        """With the default rule, a table gets at most 20."""
        is_table = isinstance(problem, LearningTask) and len(problem.examples.validation)
        return self.with_defaults(max_rules=19 if is_table else 80)

    def model_problem(self, problem: Problem) -> Problem:
        if not isinstance(problem, LearningTask):
            return problem.model_copy(update={"max_rules": self.max_rules})
        if not (classes := problem.examples.columns.classes):
            raise IncompatibleError("encoding=rules needs classes, not a numeric target.")
        rows = problem.examples.mixed
        lists = RuleLists.over(rows.inputs, rows.targets, len(classes), self.max_rules or 1)
        return RuleTask(task=problem, lists=lists)
