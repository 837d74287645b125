"""What a search has found, as it is saved."""

from typing import Any, NamedTuple

from evorun.engine.fronts import FRONT_FILE, front_table
from evorun.engine.interfaces import Algorithm
from evorun.engine.protocols import CombinesMembers
from evorun.engine.scoring import objective_sign
from evorun.engine.search import Search


class Answer(NamedTuple):
    """The best solution with its files and metrics."""

    solution: Any
    # For `best/`, by name.
    files: dict[str, str]
    metrics: dict[str, Any]
    # Further keys of solution.json.
    particulars: dict[str, Any]


def _front(search: Search) -> Answer:
    problem, (points, objectives) = search.problem, search.front
    solutions = list(map(problem.solution, points))
    reference = (objective_sign(problem) * search.run_state.reference).tolist()
    metrics: dict[str, Any] = {"front_size": len(points)}
    if problem.reference_point is None:
        metrics["reference_point"] = " ".join(f"{value:.6g}" for value in reference)
    files = {FRONT_FILE: front_table(solutions, objectives)}
    return Answer(solutions, files, metrics, {"reference": reference})


def answer_of(search: Search, algorithm: Algorithm, final: bool) -> Answer:
    problem = search.problem
    if problem.objectives > 1:
        return _front(search)
    point = search.best_point
    files = problem.artifacts(point) | search.shortlist_artifacts
    files |= search.encoding.artifacts(problem.space, search.best_genome)
    more_files: dict[str, str] = {}
    more_metrics: dict[str, Any] = {}
    if final and isinstance(problem, CombinesMembers):
        members = search.best_members(problem.members_wanted)
        more_files, more_metrics = problem.population_results(members)
    details = search.details()
    return Answer(
        problem.solution(point),
        files | more_files | algorithm.artifacts(search.state),
        problem.metrics(point) | more_metrics,
        {"details": details} if details else {},
    )
