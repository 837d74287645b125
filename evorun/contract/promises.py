"""The promises. Each raises BrokenPromiseError, and its docstring is what a user is shown."""

import math
import statistics
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from evorun.analysis.significance import mann_whitney
from evorun.compiled import Array, Routine
from evorun.contract.case import Case, in_new_process, require, sized
from evorun.contract.probes import PythonProblem, finish, in_python, planned, results, searched
from evorun.encodings.reals import Reals
from evorun.engine.population import Population
from evorun.engine.scoring import score_point
from evorun.engine.search import Experiment, Search

HIDDEN_STATE = "Keep all that changes in the state, and draw only from the given rng."
# Kudela (2022) calls a method biased if a shift makes its errors this many times larger.
CENTRE_BIAS = 10
SOLVED = 1e-8


def repeats(case: Case) -> None:
    """A seed gives the same run in any process, and another seed gives another."""
    # On a tiny tour, every seed of a strong method would be at the optimum from the start.
    more = [f"termination.evaluations={case.budget(3000)}"]
    more += sized("tsp", 40) * (case.problem == "tsp")
    case.command(case.run("here", *more))
    in_new_process(case.run("there", *more))
    case.command(case.run("other", *more, "seed=1"))
    here, there, other = (results(case.folder / name) for name in ("here", "there", "other"))
    require(here == there, f"Two runs with one seed differ. {HIDDEN_STATE}")
    require(here[0] != other[0], "Seeds 0 and 1 give the same run. Draw from the given rng.")
    case.command(["verify", str(case.folder / "here")])


def resumes(case: Case) -> None:
    """A run that is stopped and resumed ends exactly as one that was not."""
    horizon = f"algorithm.horizon={case.budget(4000)}"
    case.command(case.run("whole", horizon, f"termination.evaluations={case.budget(4000)}"))
    case.command(case.run("parts", horizon, "termination.evaluations=7"))
    for budget in map(case.budget, (1000, 2345, 4000)):
        case.command(["resume", str(case.folder / "parts"), f"termination.evaluations={budget}"])
    is_same = results(case.folder / "parts") == results(case.folder / "whole")
    require(is_same, f"The resumed run differs. {HIDDEN_STATE}")


def ignores_pauses(case: Case) -> None:
    """Pauses for logs and checkpoints change nothing."""
    experiment = case.experiment(2500)
    paused, whole = finish(Search(experiment, 0), stride=7), finish(Search(experiment, 0))
    require(repr(paused) == repr(whole), f"Two runs in one process differ. {HIDDEN_STATE}")


def keeps_the_budget(case: Case) -> None:
    """The budget is spent exactly, and the reported best is the best call."""
    for usual in (1, 5, 103, 1234):
        (experiment, watched), budget = in_python(case.experiment(usual)), case.budget(usual)
        generations, improvements = finish(search := Search(experiment, 0))
        values = [value if math.isfinite(value) else math.inf for _, value in watched.calls]
        counts = {len(values), search.run_state.evaluations, generations[-1]["evaluations"]}
        require(counts == {budget}, f"A budget of {budget} led to {len(values)} calls.")
        best = max(values) if watched.maximize else min(values)
        if search.best is None:
            require(best == math.inf, "No best is reported, though a call succeeded.")
            continue
        at, solution = values.index(best), watched.original.solution
        require(
            search.best.fitness == best == generations[-1]["best_so_far"]
            and improvements[-1]["evaluations"] == at + 1
            and solution(search.best_point) == solution(watched.calls[at][0]),
            "The reported best is not the best call.",
        )


def stays_in_the_space(case: Case) -> None:
    """Every point lies in the space, though the optimum is in a corner."""

    def cornered(point: Array) -> float:
        value = float(point @ np.arange(1, len(point) + 1))
        # Nor may it matter what the objective does to its argument.
        point[:] = 99
        return value

    experiment, watched = in_python(case.experiment(3000), cornered)
    if case.builds_models:
        experiment, watched = in_python(case.experiment(1500))
    elif isinstance(watched.space, Reals):
        narrow = Reals.between([0.001, 5, -3, 2, 0, 1e9], [0.5, 30, -2, 3, 1e-9, 2e9], 6)
        watched = PythonProblem(domain=narrow, function=cornered)
        experiment = replace(experiment, problem=watched)
    searched(experiment)
    problem = watched.original if case.builds_models else watched
    for point, _ in watched.calls[:: 10 if case.builds_models else 1]:
        again = problem.point(solution := problem.solution(point))
        # Several genomes can stand for one model.
        is_same = (
            problem.solution(again) == solution if case.builds_models else (again == point).all()
        )
        require(is_same, f"{solution} is outside.")


def survives_failures(case: Case) -> None:
    """It goes on where the objective gives NaN or infinity, and never reports such a value."""
    for bad in () if case.uses_true_distances else (math.nan, math.inf, -math.inf):

        def partly_broken(point: Array, bad: float = bad) -> float:
            return bad if case.lead(point) <= 0 else float(np.abs(point.astype(float)).sum())

        experiment, watched = in_python(case.experiment(2000), partly_broken)
        generations, _ = finish(search := Search(experiment, 0))
        finite = [value for _, value in watched.calls if math.isfinite(value)]
        best = (max if watched.maximize else min)(finite, default=None)
        require(search.best and search.best.fitness == best, f"With {bad}, it reports no best.")
        failed = len(watched.calls) - len(finite)
        require(generations[-1]["invalid"] == failed > 0, "The failures are not counted.")


def survives_a_plateau(case: Case) -> None:
    """It runs to the end on an objective that is the same everywhere."""
    unreachable = ["termination.target=-1"] * case.builds_models
    search = searched(in_python(case.experiment(1500, *unreachable), lambda _: 0)[0])
    require(search.stop_reason == "evaluations", f"It stopped with '{search.stop_reason}'.")
    require(search.best and search.best.fitness == 0, "It reports no best, or another value.")


class _Constrained(PythonProblem):
    """The objective pulls one way, a million times harder than the constraint pulls the other."""

    def objective(self) -> Routine:
        return Routine(_Constrained._score_rows, self)

    def _score_rows(self, batch: Population, start: int, stop: int) -> None:
        lead = np.array([self.function(point) for point in batch.genomes[start:stop]])
        batch.costs[start:stop, 0], batch.violations[start:stop] = 1e6 * lead, (0.5 - lead).clip(0)


def prefers_feasible_points(case: Case) -> None:
    """A feasible point beats any infeasible one."""
    if not case.uses_true_distances:
        problem = (experiment := case.experiment(2000)).problem
        constrained = _Constrained(domain=problem.space, function=case.lead, original=problem)
        best = searched(replace(experiment, problem=constrained)).best
        require(best and best.violation == 0 and best.fitness >= 0.5e6, "Its best is infeasible.")


def takes_tiny_problems(case: Case) -> None:
    """It runs on one, two and three variables."""
    for size in () if case.builds_models else (1, 2, 3):
        words = sized(case.problem, size + (case.problem == "colouring"))
        search = searched(case.experiment(1500, *words))
        is_right = search.best == score_point(search.problem, search.best_point)
        require(is_right, f"With {size} variable(s), its best has another score than it reports.")


def takes_starting_solutions(case: Case) -> None:
    """The solutions in `initial` are evaluated first."""
    if case.builds_models:
        return
    # A local search that was asked for would change them first.
    case = replace(case, method=[word for word in case.method if "local_search=" not in word])
    experiment = case.experiment(1)
    problem, count = experiment.problem, min(2, experiment.algorithm.starting_size)
    drawn, watched = in_python(planned(["algorithm=random", *case.problem_words, "seed=0"]))
    Search(drawn, 99).advance(count)
    solutions = [problem.solution(point) for point, _ in watched.calls]
    (path := case.folder / "start").write_text("\n".join(" ".join(map(str, s)) for s in solutions))
    experiment, watched = in_python(case.experiment(count, f"initial={path}"))
    searched(experiment)
    first = [problem.solution(point) for point, _ in watched.calls]
    require(np.allclose(first, solutions, 0, 0.01), "Its first points are not those of the file.")


def _median_cost(experiment: Experiment) -> float:
    costs = (searched(experiment, seed).run_state.best.costs[0, 0] for seed in range(7))
    return float(statistics.median(costs))


def beats_random_search(case: Case, *baseline: str) -> None:
    """It beats random search."""
    words = ["algorithm=random", *case.problem_words, "termination.evaluations=10000", *baseline]
    own, random = _median_cost(case.experiment(10_000)), _median_cost(planned(words))
    require(own < random, f"Its median cost is {own:.4g}, and that of random search {random:.4g}.")


def _log_errors(experiment: Experiment, optimum: Any, seed: int) -> Array:
    """On a sphere round this optimum, after 300, 1,000 and 3,000 evaluations."""
    experiment, watched = in_python(experiment, lambda x: float((x - optimum) @ (x - optimum)))
    searched(experiment, seed)
    errors = [value for _, value in watched.calls]
    return np.log10([max(SOLVED, min(errors[:budget])) for budget in (300, 1000, 3000)])


def has_no_centre_bias(case: Case) -> None:
    """It does no better for the optimum being at the centre of the box (Kudela 2022)."""
    if case.problem != "sphere":
        return
    experiment, seeds = case.experiment(3000), range(12)
    shifts = np.random.default_rng(0).uniform(-30, 30, (len(seeds), 6))
    centred = np.array([_log_errors(experiment, 0.0, seed) for seed in seeds])
    shifted = np.array([_log_errors(experiment, shifts[seed], seed) for seed in seeds])
    for at_centre, elsewhere in zip(centred.T, shifted.T, strict=True):
        factor = 10 ** (elsewhere.mean() - at_centre.mean())
        require(
            factor < CENTRE_BIAS or mann_whitney(elsewhere, at_centre, "greater").p > 0.001,
            f"Its error is {factor:.2g} times as large once the optimum is shifted, so benchmarks "
            "whose optimum is at the centre would flatter it.",
        )


PROMISES: list[Callable[[Case], None]] = [
    repeats,
    resumes,
    ignores_pauses,
    keeps_the_budget,
    stays_in_the_space,
    survives_failures,
    survives_a_plateau,
    prefers_feasible_points,
    takes_tiny_problems,
    takes_starting_solutions,
    has_no_centre_bias,
    beats_random_search,
]
