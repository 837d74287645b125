"""Every registered algorithm keeps the contract, on every kind of problem that it fits."""

import numpy as np
import pytest

from evorun import registry
from evorun.compiled import Routine
from evorun.compiled.structs import fields_of
from evorun.contract import promises
from evorun.contract.case import Case
from evorun.contract.probes import finish, in_python, searched
from evorun.engine.loop import Loop
from evorun.engine.scoring import score_point
from evorun.engine.search import Search
from evorun.errors import InputError
from tests.algorithms.pairings import BUDGET_SHARES, MODELS, PAIRINGS, problem_words
from tests.helpers import experiment, summary

FIRST_OF_EACH = list({pairing[0]: pairing for pairing in reversed(PAIRINGS)}.values())
CHANGING_SIZE = ("lshade", "cmaes", "portfolio", "auto", "lq_cmaes", "eax")
BY_THEIR_OWN_STEPS = ("epnet", "epnet_lm")
UNEVEN_GENERATIONS = ("abc", "bees", "cuckoo", "hunting")
# A saved model has neither these methods' genomes nor a tree's defined functions.
CANNOT_START = {
    **dict.fromkeys(("linear_gp", "graph_gp", "gep"), "only trees can start"),
    **dict.fromkeys(("neat", "elearnt"), "cannot start from a saved network"),
    "defined_functions": "past max_size",
}
TINY_MODELS = {
    "formula": ("rows", (2, 3, 4)),
    "multiplexer": ("bits", (3,)),
    "sequence": ("max_states", (1, 2, 3)),
}


def each_of(pairings):
    """All the tests of one algorithm go to one worker, which compiles it once."""
    return [
        pytest.param(p, id="-".join(filter(None, p))[:60], marks=pytest.mark.xdist_group(p[0]))
        for p in pairings
    ]


@pytest.fixture(params=each_of(PAIRINGS))
def pairing(request):
    return request.param


@pytest.fixture
def words(pairing):
    algorithm, problem, settings = pairing
    return f"algorithm={algorithm} {settings} {problem_words(problem)}"


@pytest.fixture
def case(pairing, evorun, tmp_path):
    def command(words):
        outcome = evorun("", *words)
        assert outcome.status == 0, outcome

    algorithm, problem, settings = pairing
    method = [f"algorithm={algorithm}", *settings.split()]
    share = BUDGET_SHARES.get(algorithm, 1)
    return Case(method, problem, problem_words(problem).split(), tmp_path, command, share)


on_models = pytest.mark.parametrize("pairing", each_of([p for p in PAIRINGS if p[1] in MODELS]))


def test_every_algorithm_is_covered():
    assert {algorithm for algorithm, *_ in PAIRINGS} == set(registry.config_files("algorithm"))


@pytest.mark.parametrize("promise", promises.PROMISES[:-1], ids=lambda promise: promise.__name__)
def test_promise(case, promise):
    promise(case)


@pytest.mark.parametrize("pairing", each_of([p for p in PAIRINGS if p[0] != "random"]))
def test_beats_random_search(case, pairing):
    baseline = []
    if case.builds_models:
        problem, method = (
            registry.find("problem", pairing[1]),
            registry.find("algorithm", pairing[0]),
        )
        baseline = [f"encoding={registry.encodings_for(problem, method)[0].name}"]
        baseline += [word for word in case.method if word.startswith("encoding.")]
    promises.beats_random_search(case, *baseline)


def test_a_python_objective_in_an_interpreted_loop_gives_exactly_the_same(case):
    planned = case.experiment(2200)
    compiled, interpreted = Search(planned, 0), Search(in_python(planned, confirms=True)[0], 0)
    loop = interpreted.loop
    interpreted.loop = Loop(
        **dict(fields_of(loop)) | {"ask": Routine(Routine.__call__, loop.ask).link()}
    )
    assert interpreted.loop.interpreted
    np.testing.assert_equal(finish(interpreted), finish(compiled))
    assert np.array_equal(interpreted.best_point, compiled.best_point)


@pytest.mark.parametrize("pairing", each_of(FIRST_OF_EACH))
def test_compiled_equals_interpreted(case, monkeypatch):
    """A state that holds a plug-in's Python makes the loop, `ask` and `tell` run as Python."""
    planned = case.experiment(700)
    compiled, interpreted = Search(planned, 0), Search(planned, 0)
    expected, state, method = finish(compiled), interpreted.state, planned.algorithm
    vars(state)["_interpreted"] = True
    steps = {"ask": Routine(method.ask, state).link(), "tell": Routine(method.tell, state).link()}
    interpreted.loop = Loop(**dict(fields_of(interpreted.loop)) | steps)
    source, calls = method.ask.source, []
    monkeypatch.setattr(method.ask, "source", lambda state: calls.append(source(state)))
    # Python rounds sums and powers a little differently.
    for rows, expected_rows in zip(finish(interpreted), expected, strict=True):
        assert rows == [pytest.approx(row, nan_ok=True) for row in expected_rows]
    assert calls


@on_models
def test_tiny_tasks_run(pairing, words):
    key, sizes = TINY_MODELS[pairing[1]]
    for size in sizes:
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


@on_models
def test_a_saved_model_can_start_a_run(evorun, pairing, words):
    evorun(f"{words} termination.evaluations=50 report=false output=first")
    again = evorun(
        f"{words} termination.evaluations=1 "
        "initial=first/best/solution.json output=next report=false"
    )
    kind = "defined_functions" if "defined_functions" in words else pairing[0]
    if kind in CANNOT_START:
        again.assert_refused(CANNOT_START[kind])
    else:
        assert again.status == 0, again.err
        first, second = summary("first"), summary("next")
        assert second["best_fitness"] == pytest.approx(first["best_fitness"], rel=0.2)
