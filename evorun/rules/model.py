"""A rule list in the user's own terms."""

from typing import Literal

import numpy as np

from evorun.compiled import Array
from evorun.inputs.cells import text_of
from evorun.learning.columns import ModelColumns
from evorun.learning.model import Model
from evorun.rules.space import COUNT, DEFAULT, LABEL, RuleLists, bounds_of, rules_of
from evorun.settings import Real, Settings


class Condition(Settings):
    """An interval in which one input must lie."""

    input: str
    above: Real | None = None
    at_most: Real | None = None

    def holds(self, values: Array) -> Array:
        low, high = (-np.inf if self.above is None else self.above), self.at_most
        return np.asarray((values > low) & (values <= (np.inf if high is None else high)))

    def text(self, columns: ModelColumns) -> str:
        feature = columns.features[columns.names.index(self.input)]
        if feature.category is not None:
            return f"{feature.column} is {'not ' * (self.above is None)}{feature.category}"
        if columns.logical:
            return f"{self.input} = {int(self.above is not None)}"
        low, high = (None if v is None else text_of(v) for v in (self.above, self.at_most))
        if high is None:
            return f"{self.input} > {low}"
        return f"{'' if low is None else f'{low} < '}{self.input} <= {high}"


class Rule(Settings):
    """The class that is predicted where all the conditions hold."""

    conditions: list[Condition]
    label: str


class RuleModel(Model):
    """A decision list as a saved model. The first rule that matches decides."""

    kind: Literal["rules"] = "rules"
    # The last has no conditions.
    rules: list[Rule]

    @classmethod
    def of(cls, genome: Array, space: RuleLists, columns: ModelColumns) -> "RuleModel":
        classes, rules = columns.classes or [], []
        for rule in rules_of(genome, len(space.cuts))[: genome[COUNT]]:
            conditions = [
                Condition(
                    input=name,
                    above=cuts[low - 1] if low else None,
                    at_most=cuts[high] if high < len(cuts) else None,
                )
                for name, cuts, low, high in zip(
                    columns.names, space.cuts, *bounds_of(rule), strict=True
                )
                if low > 0 or high < len(cuts)
            ]
            rules.append(Rule(conditions=conditions, label=classes[rule[LABEL]]))
        return cls(
            table=columns, rules=[*rules, Rule(conditions=[], label=classes[genome[DEFAULT]])]
        )

    def genome(self, space: RuleLists) -> Array:
        self.check()
        genome, names, classes = space.row(), self.table.names, self.table.classes or []
        rows = rules_of(genome, len(names))
        if len(self.rules) > len(rows) + 1:
            raise ValueError(f"it has more than {len(rows)} rules")
        genome[COUNT], genome[DEFAULT] = len(self.rules) - 1, classes.index(self.rules[-1].label)
        for row, rule in zip(rows, self.rules[:-1], strict=False):
            row[LABEL], (lows, highs) = classes.index(rule.label), bounds_of(row)
            highs[:] = space.cases.tops
            for condition in rule.conditions:
                cuts = space.cuts[place := names.index(condition.input)].tolist()
                if not {condition.above, condition.at_most} <= {None, *cuts}:
                    raise ValueError(f"a bound of '{condition.input}' is not one of its cuts")
                lows[place] = 0 if condition.above is None else cuts.index(condition.above) + 1
                highs[place] = [*cuts, None].index(condition.at_most)
        return genome

    def check(self) -> None:
        inputs = {condition.input for rule in self.rules for condition in rule.conditions}
        labels = {rule.label for rule in self.rules}
        if not (inputs <= set(self.table.names) and labels <= set(self.table.classes or [])):
            raise ValueError("its rules name an unknown input or class")
        if not self.rules or self.rules[-1].conditions:
            raise ValueError("its last rule must have no conditions")

    def deciding(self, inputs: Array) -> Array:
        """For each row, the first rule that it matches."""
        first, places = np.zeros(len(inputs), int), {n: at for at, n in enumerate(self.table.names)}
        for number, rule in reversed(list(enumerate(self.rules))):
            holding = [each.holds(inputs[:, places[each.input]]) for each in rule.conditions]
            first[np.logical_and.reduce([np.ones(len(inputs), bool), *holding])] = number
        return first

    def _numbers(self) -> list[int]:
        return [(self.table.classes or []).index(rule.label) for rule in self.rules]

    def outputs(self, inputs: Array) -> Array:
        chosen = np.array(self._numbers())[self.deciding(inputs)]
        numbers = np.arange(len(self.table.classes or []))[-self.table.outputs :]
        return np.asarray(chosen[:, np.newaxis] == numbers, float)

    def used_inputs(self) -> set[int]:
        names = self.table.names
        return {names.index(each.input) for rule in self.rules for each in rule.conditions}

    def source(self) -> str:
        tests = []
        for rule in self.rules:
            parts = [
                f"(x[{self.table.names.index(condition.input)}] {sign} {bound!r})"
                for condition in rule.conditions
                for sign, bound in ((">", condition.above), ("<=", condition.at_most))
                if bound is not None
            ]
            tests.append(f"        {' & '.join(parts) or 'np.full(len(x[0]), True)'},\n")
        classes = list(range(len(self.table.classes or [])))[-self.table.outputs :]
        return (
            f"def outputs(x):\n    rules = [\n{''.join(tests)}    ]\n"
            f"    chosen = np.select(rules, {self._numbers()})\n"
            f"    return [chosen == number for number in {classes}]\n"
        )

    def lines(self) -> list[str]:
        return [
            f"IF {' AND '.join(each.text(self.table) for each in rule.conditions)} THEN "
            f"{self.table.target} = {rule.label}"
            if rule.conditions
            else f"ELSE {self.table.target} = {rule.label}"
            for rule in self.rules
        ]
