"""Scores outside the loop, and the signs that turn them into costs."""

from collections.abc import Sequence
from dataclasses import dataclass

from evorun.compiled import Array
from evorun.engine.evaluation import clear_violations, settle_score
from evorun.engine.interfaces import Problem
from evorun.engine.population import Population, has_failed
from evorun.engine.protocols import confirmation_of


@dataclass(frozen=True)
class Score:
    """A fitness in the problem's own units and sign, with its constraint violation."""

    fitness: float
    violation: float


def objective_sign(problem: Problem) -> float:
    return -1.0 if problem.maximize else 1.0


def fitness_sign(problem: Problem) -> float:
    """The fitness of a front is its hypervolume, of which more is better."""
    return -1.0 if problem.objectives > 1 else objective_sign(problem)


def first_score(group: Population, problem: Problem) -> Score | None:
    if has_failed(group, 0):
        return None
    return Score(fitness_sign(problem) * float(group.costs[0, 0]), float(group.violations[0]))


def unscored_batch(problem: Problem, points: Sequence[Array]) -> Population:
    batch = problem.space.population(len(points), problem.objectives)
    batch.genomes[:], batch.size = points, len(points)
    clear_violations(batch, 0, batch.size)
    return batch


def settle_scores(batch: Population, problem: Problem) -> Population:
    for member in range(batch.size):
        settle_score(batch, member, objective_sign(problem))
    return batch


def score_points(problem: Problem, points: Sequence[Array]) -> Population:
    """Final scores, outside the loop."""
    batch = unscored_batch(problem, points)
    confirmation = confirmation_of(problem)
    (confirmation.objective if confirmation else problem.objective())(batch, 0, batch.size)
    return settle_scores(batch, problem)


def score_point(problem: Problem, point: Array) -> Score | None:
    """None if it fails."""
    return first_score(score_points(problem, [point]), problem)
