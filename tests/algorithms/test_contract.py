"""What every registered algorithm must do, on every kind of problem that it fits."""

import dataclasses
import math
import statistics
import zlib

import numpy as np
import pytest

from evorun import registry
from evorun.compiled import Routine
from evorun.compiled.structs import fields_of
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem
from evorun.engine.loop import Loop
from evorun.engine.scoring import score_point
from evorun.engine.search import Search
from evorun.errors import InputError
from tests.algorithms.pairings import MODELS, PAIRINGS, PLUGIN, PROBLEMS, problem_words
from tests.helpers import (
    PythonProblem,
    experiment,
    finish,
    in_new_process,
    results,
    searched,
    summary,
    task_for,
)

CHANGING_SIZE = ("lshade", "cmaes", "portfolio", "eax")
BY_THEIR_OWN_STEPS = ("epnet", "epnet_lm")
UNEVEN_GENERATIONS = ("abc", "bees", "cuckoo", "hunting")


@pytest.fixture(params=PAIRINGS, ids=lambda pairing: "-".join(filter(None, pairing))[:60])
def pairing(request):
    return request.param


@pytest.fixture
def words(pairing):
    algorithm, problem, settings = pairing
    return f"algorithm={algorithm} {settings} {problem_words(problem)}"


def in_python(planned, function=None, confirms=False):
    """The same experiment, with an objective that the loop must call from Python."""
    problem = planned.problem
    objective, lone = problem.objective(), problem.space.population(1)

    def score(point):
        lone.genomes[0] = point
        objective(lone, 0, 1)
        return lone.costs[0, 0]

    python = PythonProblem(
        domain=problem.space,
        function=function or score,
        upward=problem.maximize,
        original=problem,
        confirms=confirms,
    )
    return dataclasses.replace(planned, problem=python)


def lead_of(pairing, point):
    """A feature that divides the space. The genes of a model have no meaning of their own."""
    if pairing[1] in MODELS:
        return zlib.crc32(point[: 3 + len(point) // 2].tobytes()) % 2
    return point[0] - float(point[1])


def needs_true_lengths(words):
    """These find tours from the distances, so an objective at odds with them cannot steer them."""
    if "problem=tsp" in words and (
        "local_search" in words or experiment(words).algorithm.inner_work
    ):
        pytest.skip("the method optimises the distances themselves")


@pytest.mark.skipif(bool(PLUGIN), reason="one plug-in is being tested")
def test_every_algorithm_is_covered():
    assert {algorithm for algorithm, *_ in PAIRINGS} == set(registry.config_files("algorithm"))


def test_same_seed_same_run_in_any_process(evorun, words, tmp_path):
    # On a tiny tour, every seed of a strong method would be at the optimum from the start.
    words = words.replace("cities=14", "cities=40") + " termination.evaluations=3000 report=false"
    assert evorun(f"{words} seed=0 output=here").status == 0
    assert in_new_process(f"{words} seed=0 output=there", tmp_path).status == 0
    evorun(f"{words} seed=1 output=other")
    assert results("here") == results("there")
    assert results("here")[0] != results("other")[0]
    assert evorun("verify here").status == 0


def test_resume_is_exact(evorun, words):
    words += " algorithm.horizon=4000 report=false"
    evorun(f"{words} termination.evaluations=4000 output=whole")
    evorun(f"{words} termination.evaluations=7 output=parts")
    for budget in (1000, 2345, 4000):
        assert evorun(f"resume parts termination.evaluations={budget}").status == 0
    assert results("parts") == results("whole")


def test_pauses_change_nothing(words):
    planned = experiment(f"{words} termination.evaluations=2500")
    np.testing.assert_equal(finish(Search(planned, 0), stride=7), finish(Search(planned, 0)))


def test_compiled_equals_interpreted(words):
    planned = experiment(f"{words} termination.evaluations=2200")
    compiled, interpreted = Search(planned, 0), Search(in_python(planned, confirms=True), 0)
    loop = interpreted.loop
    interpreted.loop = Loop(
        **dict(fields_of(loop)) | {"ask": Routine(Routine.__call__, loop.ask).link()}
    )
    assert interpreted.loop.interpreted
    np.testing.assert_equal(finish(interpreted), finish(compiled))
    assert np.array_equal(interpreted.best_point, compiled.best_point)


@pytest.mark.parametrize("budget", [1, 5, 103, 1234])
def test_budget_is_exact_and_the_best_is_the_best_call(words, budget):
    planned = in_python(experiment(f"{words} termination.evaluations={budget}"))
    search = Search(planned, 0)
    generations, improvements = finish(search)
    values = [value if math.isfinite(value) else math.inf for _, value in planned.problem.calls]
    best = max(values) if planned.problem.maximize else min(values)
    assert len(values) == search.run_state.evaluations == generations[-1]["evaluations"] == budget
    if best == math.inf:
        assert search.best is None
        return
    assert search.best.fitness == best == generations[-1]["best_so_far"]
    assert improvements[-1]["evaluations"] == values.index(best) + 1
    solution = planned.problem.original.solution
    assert solution(search.best_point) == solution(planned.problem.calls[values.index(best)][0])


def test_every_point_is_in_the_space(pairing, words):
    """The optimum lies in a corner, and the function spoils its argument."""

    def cornered(point):
        value = float(point @ np.arange(1, len(point) + 1))
        point[:] = 99
        return value

    planned = in_python(experiment(f"{words} termination.evaluations=3000"), cornered)
    if pairing[1] in MODELS:
        planned = in_python(experiment(f"{words} termination.evaluations=1500"))
        searched(planned)
        problem = planned.problem.original
        for solution in (problem.solution(point) for point, _ in planned.problem.calls[::10]):
            assert problem.solution(problem.point(solution)) == solution
        return
    if isinstance(planned.problem.space, Reals):
        narrow = Reals.between([0.001, 5, -3, 2, 0, 1e9], [0.5, 30, -2, 3, 1e-9, 2e9], 6)
        planned = dataclasses.replace(
            planned, problem=PythonProblem(domain=narrow, function=cornered)
        )
    searched(planned)
    problem = planned.problem
    for point, _ in problem.calls:
        assert np.array_equal(problem.point(problem.solution(point)), point)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_non_finite_values_rank_last(pairing, words, bad):
    needs_true_lengths(words)

    def partly_broken(point):
        return bad if lead_of(pairing, point) <= 0 else float(np.abs(point.astype(float)).sum())

    planned = in_python(experiment(f"{words} termination.evaluations=2000"), partly_broken)
    search = Search(planned, 0)
    generations, _ = finish(search)
    values = np.array([value for _, value in planned.problem.calls])
    finite = values[np.isfinite(values)]
    assert search.best.fitness == (finite.max() if planned.problem.maximize else finite.min())
    assert generations[-1]["invalid"] == len(values) - len(finite) > 0


def test_a_flat_objective_runs_to_the_end(words):
    words += " termination.target=-1" * ("formula" in words)
    search = searched(in_python(experiment(f"{words} termination.evaluations=1500"), lambda _: 0))
    assert (search.stop_reason, search.best.fitness) == ("evaluations", 0)


def test_feasible_points_come_first(pairing, words):
    """The objective pulls one way, a million times harder than the constraint pulls the other."""
    needs_true_lengths(words)
    planned = experiment(f"{words} termination.evaluations=2000")

    def objective(_, batch, start, stop):
        lead = np.array([lead_of(pairing, point) for point in batch.genomes[start:stop]])
        batch.costs[start:stop, 0] = 1e6 * lead
        batch.violations[start:stop] = (0.5 - lead).clip(0)

    class Constrained(Problem):
        @property
        def space(self):
            return planned.problem.space

        def capability(self, name):
            return planned.problem.capability(name) if name != "reversal_change" else None

        def objective(self):
            return Routine(objective, None)

    best = searched(dataclasses.replace(planned, problem=Constrained())).best
    assert best.violation == 0
    assert best.fitness >= 0.5e6


@pytest.mark.parametrize("size", [1, 2, 3])
def test_tiny_problems_run(pairing, words, size):
    tiny = {
        "formula": ("rows", 1),
        "multiplexer": ("bits", 3 - size),
        "sequence": ("max_states", 0),
    }
    key, more = tiny.get(pairing[1]) or (PROBLEMS[pairing[1]], pairing[1] == "colouring")
    size += more
    search = searched(experiment(f"{words} problem.{key}={size} termination.evaluations=1500"))
    assert search.best == score_point(search.problem, search.best_point)


def test_small_populations_keep_their_size_or_name_the_minimum(pairing, words):
    if "population" not in registry.find("algorithm", pairing[0]).defaults:
        pytest.skip("the method has no population")
    for size in range(1, 9):
        try:
            planned = experiment(f"{words} algorithm.population={size} termination.generations=9")
        except InputError as error:
            assert "algorithm.population" in str(error)
            assert size < 7
            continue
        search = searched(planned)
        if pairing[0] not in CHANGING_SIZE:
            assert search.state.population.size == planned.algorithm.members
            # The starting population, and a scout now and then, make up the difference.
            spent = search.run_state.evaluations / planned.algorithm.generation_size
            if pairing[0] in (*BY_THEIR_OWN_STEPS, "hybrid"):
                continue
            assert spent == 9 or (pairing[0] in UNEVEN_GENERATIONS and 8 <= spent <= 11)


def test_a_saved_model_can_start_a_run(evorun, pairing, words):
    if pairing[1] not in MODELS:
        pytest.skip("its solutions are lists of numbers")
    evorun(f"{words} termination.evaluations=50 report=false output=first")
    again = evorun(
        f"{words} termination.evaluations=1 "
        "initial=first/best/solution.json output=next report=false"
    )
    if again.status:
        again.assert_refused(
            "only trees can start|cannot start from|is not in problem.functions|past max_size"
        )
    else:
        first, second = summary("first"), summary("next")
        assert second["best_fitness"] == pytest.approx(first["best_fitness"], rel=0.2)


def test_starting_solutions_are_evaluated_first(pairing, words, tmp_path):
    if pairing[1] in MODELS:
        pytest.skip("its solutions are not lists of numbers")
    words = words.replace("local_search=or_opt", "local_search=none")
    problem = experiment(words).problem
    count = min(2, experiment(words).algorithm.starting_size)
    solutions = list(map(problem.solution, task_for(problem.space).starting_batch(count).genomes))
    (tmp_path / "start").write_text("\n".join(" ".join(map(str, s)) for s in solutions))
    planned = in_python(
        experiment(f"{words} initial={tmp_path}/start termination.evaluations={count}")
    )
    searched(planned)
    for (point, _), solution in zip(planned.problem.calls, solutions, strict=True):
        assert problem.solution(point) == pytest.approx(solution, abs=0.01)


def test_beats_random_search(pairing, words):
    if pairing[0] == "random":
        pytest.skip("it is the baseline")

    def median_cost(words):
        planned = experiment(f"{words} termination.evaluations=10000")
        return statistics.median(searched(planned, s).run_state.best.costs[0, 0] for s in range(7))

    baseline = f"{problem_words(pairing[1])} algorithm=random"
    if pairing[1] in MODELS:
        fitting = registry.encodings_for(
            registry.find("problem", pairing[1]), registry.find("algorithm", pairing[0])
        )
        settings = [word for word in pairing[2].split() if word.startswith("encoding.")]
        baseline += " ".join(["", f"encoding={fitting[0].name}", *settings])
    assert median_cost(words) < median_cost(baseline)
