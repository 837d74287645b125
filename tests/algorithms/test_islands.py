import numpy as np
import pytest

from evorun.algorithms.genetic.archipelago import end_generation, gather
from evorun.engine.search import Search
from tests.helpers import experiment, finish, results, searched, table

THREE = (
    "problem=sphere problem.dimension=1 algorithm=islands algorithm.islands=3"
    " algorithm.method.population=3 algorithm.migrants=1"
)
COSTS = [[1, 2, 3], [5, 6, 4], [9, 8, 7]]


def after_generations(words, generations=1):
    """Islands whose members are their own costs."""
    archipelago = Search(experiment(f"{THREE} {words}"), 0).state.archipelago
    groups = [island.population for island in archipelago.islands]
    for group, costs in zip(groups, COSTS, strict=True):
        group.genomes[:, 0] = group.costs[:, 0] = costs
        group.violations, group.size = 0, 3
    for _ in range(generations):
        gather(archipelago)
        end_generation(archipelago)
    return [group.genomes[: group.size, 0].tolist() for group in groups]


def test_nothing_moves_between_migrations():
    assert after_generations("algorithm.migrate_every=3", 2) == COSTS


def test_ring_migration_by_hand():
    assert after_generations("algorithm.migrate_every=1") == [[1, 2, 7], [5, 1, 4], [4, 8, 7]]


def test_full_migration_by_hand():
    islands = after_generations("algorithm.migrate_every=1 algorithm.topology=full")
    assert list(map(sorted, islands)) == [[1, 4, 7]] * 3


def test_regrouping_deals_everyone_out_again():
    islands = after_generations("algorithm.regroup_every=1")
    assert sorted(np.ravel(islands)) == list(range(1, 10))
    assert list(map(sorted, islands)) != list(map(sorted, COSTS))


def test_stagnant_islands_die_but_for_the_best():
    assert after_generations("algorithm.extinct_after=2", 2) == COSTS
    assert after_generations("algorithm.extinct_after=2", 3) == [[1, 2, 3], [], []]


def test_an_extinct_island_forgets_its_model():
    words = "problem=onemax problem.bits=20 algorithm=islands algorithm.method=pbil"
    search = Search(experiment(f"{words} algorithm.extinct_after=30 termination.generations=99"), 0)
    while not search.state.archipelago.log.extinctions:
        assert not search.stop_reason
        search.advance(400)
    models = [island.ask.data.probabilities for island in search.state.archipelago.islands]
    assert models[0].min() > 0.8
    assert any((model == 0.5).all() for model in models)


@pytest.mark.parametrize("method", ["de", "ga algorithm.method.replacement=steady_state"])
def test_threads_change_nothing(method):
    planned = experiment(
        f"problem=tsp encoding=random_keys algorithm=islands algorithm.method={method}"
        " algorithm.islands=3 algorithm.extinct_after=3 termination.evaluations=20011"
    )
    together = Search(planned, 0, cores=2)
    together.thread_pool.resize(2)
    np.testing.assert_equal(finish(together, stride=777), finish(Search(planned, 0)))


def test_a_run_resumes_with_other_workers(evorun):
    words = (
        "problem=rastrigin problem.dimension=500 algorithm=islands algorithm.horizon=1 report=false"
    )
    evorun(f"{words} termination.generations=60 workers=1 output=one")
    evorun(f"{words} termination.generations=30 workers=1 output=two")
    evorun("resume two termination.generations=60 workers=2")
    assert results("one") == results("two")
    assert table("two/generations.csv")[-1]["migrations"] == "3"


def test_converges():
    words = "problem=sphere problem.dimension=10 algorithm=islands algorithm.method=de"
    assert searched(experiment(f"{words} termination.evaluations=2e5")).best.fitness < 1e-12
