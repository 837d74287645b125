"""Evolving a learning rule over many tasks (Chalmers 1990).

A point is a rate and the ten coefficients of a local rule. A task is a linearly separable labelling
of a few bit patterns, which one logistic unit learns from zero weights.
"""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem
from evorun.neuro.local_rule import TERMS, local_change, rule_text
from evorun.settings import Count, Whole

FEWEST_INPUTS, MOST_INPUTS, EXAMPLES = 2, 7, 12
GREATEST_WEIGHT, GREATEST_RATE = 20.0, 4.0
DELTA_RULE = np.array([{"x*t": 1.0, "x*y": -1.0}.get(term, 0.0) for term in TERMS])
Tasks = Annotated[Count, Field(le=10_000)]


class _TaskSet(Struct):
    # By task and example. The first input is the bias, and those past a task's own are 0.
    inputs: Array
    targets: Array
    widths: Array
    epochs: int
    rule: Array
    weights: Array


@kernel
def _output(weights: Array, inputs: Array) -> float:
    total = 0.0
    for place in range(len(weights)):
        total += weights[place] * inputs[place]
    return float(1.0 / (1.0 + np.exp(-total)))


@kernel
def _error(task_set: _TaskSet, point: Array) -> float:
    """The mean distance of the outputs from the targets, after learning."""
    for term in range(len(task_set.rule)):
        task_set.rule[term] = point[0] * point[1 + term]
    total = 0.0
    for task in range(len(task_set.widths)):
        weights = task_set.weights[: task_set.widths[task]]
        inputs = task_set.inputs[task]
        targets = task_set.targets[task]
        weights.fill(0.0)
        for _ in range(task_set.epochs):
            for example in range(len(targets)):
                output = _output(weights, inputs[example])
                for place in range(len(weights)):
                    change = local_change(
                        task_set.rule,
                        weights[place],
                        inputs[example, place],
                        output,
                        targets[example],
                    )
                    weights[place] = min(
                        max(weights[place] + change, -GREATEST_WEIGHT), GREATEST_WEIGHT
                    )
        for example in range(len(targets)):
            total += abs(_output(weights, inputs[example]) - targets[example])
    return total / task_set.targets.size


class LearningRule(Problem):
    """The search for a local learning rule that works on many small tasks."""

    tasks: Tasks
    unseen_tasks: Tasks
    epochs: Annotated[Count, Field(le=10_000)]
    instance: Whole

    def _task_set(self, tasks: int, number: int) -> _TaskSet:
        chance = np.random.default_rng([self.instance, number])
        widths = 1 + chance.integers(FEWEST_INPUTS, MOST_INPUTS + 1, tasks)
        inputs = chance.integers(0, 2, (tasks, EXAMPLES, 1 + MOST_INPUTS)).astype(float)
        inputs[..., 0] = 1
        inputs *= np.arange(1 + MOST_INPUTS) < widths[:, None, None]
        sums = np.einsum("tei,ti->te", inputs, chance.standard_normal((tasks, 1 + MOST_INPUTS)))
        targets = (sums > sums.mean(axis=1, keepdims=True)).astype(float)
        rule, weights = np.zeros(len(TERMS)), np.zeros(1 + MOST_INPUTS)
        return _TaskSet(
            inputs=inputs,
            targets=targets,
            widths=widths,
            epochs=self.epochs,
            rule=rule,
            weights=weights,
        )

    @cached_property
    def space(self) -> Reals:
        return Reals.between(
            [0, *[-1] * len(TERMS)], [GREATEST_RATE, *[1] * len(TERMS)], 1 + len(TERMS)
        )

    @property
    def default_evaluations(self) -> int:
        return 40_000

    def score(self) -> Routine:
        return Routine(_error, self._task_set(self.tasks, 0))

    def details(self, point: Array) -> dict[str, Any]:
        return {"in_short": rule_text(point[0] * point[1:])}

    def metrics(self, point: Array) -> dict[str, Any]:
        """The delta rule gets the rate that is best on the seen tasks."""
        rules = [np.r_[rate, DELTA_RULE] for rate in np.geomspace(0.25, GREATEST_RATE, 9)]
        unseen = self._task_set(self.unseen_tasks, 1)
        return {
            "seen_score": 100 * (1 - self.score()(point)),
            "unseen_score": 100 * (1 - _error(unseen, point)),
            "delta_rule_unseen_score": 100 * (1 - _error(unseen, min(rules, key=self.score()))),
        }

    def artifacts(self, point: Array) -> dict[str, str]:
        legend = "# w is the weight, x its input, y the node's output and t the target."
        return {"rule.txt": f"{legend}\n{rule_text(point[0] * point[1:])}\n"}
