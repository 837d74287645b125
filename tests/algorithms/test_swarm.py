"""The swarm methods, harmony search, tabu search and hill climbing, step by step."""

import math

import numpy as np
import pytest

from evorun.algorithms.local.harmony import improvise_reals
from evorun.algorithms.swarm import abc, cuckoo, firefly, hunting, pso
from evorun.compiled import Word
from evorun.engine.random import halves, split_word
from evorun.engine.search import Search
from tests.helpers import experiment, finish, set_scores, state_of


def test_splitmix_gives_the_reference_words():
    words = [split_word(Word(1234567), place) for place in range(2)]
    assert words == [6457827717110365317, 3203168211198807973]


def test_pso_step():
    method, state = state_of("pso", "population=2 topology=global", dimension=1)
    assert method.coefficients() == pytest.approx((0.72984, 1.49618, 1.49618), abs=1e-5)
    state.batch.genomes, state.velocities = [[10], [99]], [[2], [50]]
    state.population.genomes, state.tile.neighbourhood_bests[:2] = [[13], [99]], [[5], [99]]
    pso.move_particles(state, 0, 2, Word(7))
    r1, r2 = halves(Word(split_word(Word(7), 0)))
    velocity = 0.72984 * 2 + 1.49618 * (3 * r1 - 5 * r2)
    # The second particle passes the wall at 100, is mirrored, and stops.
    assert state.velocities[:, 0] == pytest.approx([velocity, 0], abs=1e-4)
    assert state.batch.genomes[:, 0] == pytest.approx([10 + velocity, 101 - 36.492], abs=1e-3)


def test_a_ring_sees_only_its_neighbours():
    _, state = state_of("pso", "population=6")
    set_scores(state.population, [1, 5, 4, 6, 3, 7])
    assert [pso.best_in_ring(state.population, p, 1) for p in range(6)] == [0, 0, 2, 4, 4, 0]


def test_abc_visit_and_fitness():
    _, state = state_of("abc", "population=2")
    set_scores(state.population, [3, -1], genes=[[10, 20], [14, 26]])
    abc.measure_fitness(state.population, state.fitnesses)
    assert state.fitnesses.tolist() == [0.25, 2]
    moves = []
    for _ in range(500):
        abc.visit(state, 0)
        moves.append(state.batch.genomes[0] - [10, 20])
    assert np.count_nonzero(moves, axis=1).tolist() == [1] * 500
    assert [*np.min(moves, 0), *np.max(moves, 0)] == pytest.approx([-4, -6, 4, 6], abs=0.2)
    state.fixed_step = 0.5
    abc.visit(state, 0)
    assert state.batch.genomes[0].tolist() == [8, 17]


def test_abc_has_three_phases():
    words = "problem=rastrigin algorithm=abc algorithm.limit=10 termination.generations=200"
    rows, _ = finish(Search(experiment(words), 0))
    spent = np.diff([row["evaluations"] for row in rows])
    assert spent.tolist() == [50 + row["scouts"] for row in rows[1:]]
    assert all(any(row[phase] for row in rows) for phase in ("employed", "onlookers", "scouts"))


def test_bees_search_sites_by_rank_and_shrink_stagnant_patches():
    settings = (
        "population=3 sites=2 elite_sites=1 elite_recruits=3 recruits=2 patch=0.01 patience=1"
    )
    method, state = state_of("bees", settings, dimension=1)
    set_scores(state.population, [5, 9, 1], genes=[[-50], [0], [50]])
    method.ask(state)
    assert state.batch.genomes[:5, 0] == pytest.approx([50] * 3 + [-50] * 2, abs=1)
    set_scores(state.batch, [2, 3, 2, 6, 4, 20])
    method.tell(state)
    assert state.population.costs[:, 0].tolist() == [4, 20, 1]
    assert state.patches == pytest.approx([0.01, 0.01, 0.008])
    method.ask(state)
    method.tell(state)
    assert (state.batch.size, state.log.abandoned) == (4, 1)


@pytest.mark.parametrize(
    ("phase", "draws", "expected"),
    [
        (hunting.APPROACHING, [0.5, 1], [12, 14]),
        (hunting.REORGANISING, [0.25, 1], [0, 60]),
        # The first gene is another hunter's, and the second moves by the whole radius.
        (hunting.CORRECTING, [0.1, 1], [7, 20]),
    ],
)
def test_hunting_moves(phase, draws, expected):
    _, state = state_of("hunting", "population=1")
    set_scores(state.population, [0], genes=7)
    state.phase, point = phase, np.array(draws, float)
    hunting.move(state, np.full(2, 10.0), np.full(2, 20.0), point)
    assert point == pytest.approx(expected)


def test_hunters_reorganise_after_each_epoch():
    words = "problem=sphere algorithm=hunting algorithm.epoch=5 termination.generations=12"
    rows, _ = finish(Search(experiment(words), 0))
    assert [row["reorganisations"] for row in rows] == [0] * 5 + [1] * 5 + [2] * 2
    assert all(row["best"] == row["best_so_far"] for row in rows)


def test_firefly_attraction():
    _, state = state_of("firefly", "absorption=8 randomness=0.01")
    state.draws, point = [0.5, 1], np.zeros(2)
    firefly.fly_towards(state, point, np.array([100.0, 0]))
    # r² = (0.5² + 0) / 2.
    assert point == pytest.approx([100 * 0.5 * math.exp(-1), 1])


def test_cuckoo_flights_and_nests():
    assert cuckoo.mantegna_scale(1.5) == pytest.approx(0.6966, abs=1e-4)
    _, state = state_of("cuckoo", "population=2 eggs=2 step=1")
    point = np.array([3.0, 4])
    cuckoo.fly(state, np.ones(2), point, 0.1)
    assert point == pytest.approx([13, 17])
    lengths = abs(np.array([cuckoo.flight_length(state) for _ in range(60_000)]))
    assert (lengths > 4).sum() / (lengths > 16).sum() == pytest.approx(4**1.5, rel=0.2)
    set_scores(state.population, [1, 9, 4, 6])
    set_scores(state.batch, [5, 7])
    for row in range(2):
        cuckoo.lay(state, row, 1)
    assert state.population.costs[:, 0].tolist() == [1, 9, 4, 5]


def test_harmony_improvisation_and_memory():
    method, state = state_of("harmony", "population=3 memory_rate=0.8", dimension=3)
    choices, point = state.choices, np.zeros(3)
    choices.remembered, choices.draws, choices.adjust_rate, choices.bandwidth = (
        7,
        [0.15, 0.5, 0.9],
        0.4,
        0.01,
    )
    improvise_reals(state.improvise.data, choices, point)
    assert point == pytest.approx([50, 8, 7])
    set_scores(state.population, [2, 8, 5])
    method.ask(state)
    set_scores(state.batch, [6])
    method.tell(state)
    assert (state.population.costs[:, 0].tolist(), state.worst) == ([2, 6, 5], 1)


def test_tabu_leaves_an_optimum_and_may_not_step_back():
    words = "problem=onemax problem.bits=8 algorithm=tabu algorithm.tenure=1"
    every = "algorithm.candidates=99 algorithm.steps=99 termination.generations=40"
    rows, _ = finish(Search(experiment(f"{words} {every}"), 0))
    path = [row["best"] for row in rows]
    top = path.index(8)
    assert path[top : top + 3] == [8, 7, 6]


def test_tabu_allows_a_move_that_beats_the_best():
    words = "problem=onemax problem.bits=8 algorithm=tabu termination.evaluations=1000"
    search = Search(experiment(words), 0)
    search.state.free_at = 10**9
    finish(search)
    assert (search.best.fitness, search.state.log.aspirations > 0) == (8, True)


def test_hill_climbing_falls_only_when_it_restarts():
    words = "problem=trap algorithm=hill_climbing algorithm.steps=1 algorithm.restart_after=50"
    rows, _ = finish(Search(experiment(f"{words} termination.evaluations=3000"), 0))
    falls, restarts = (np.diff([row[key] for row in rows]) for key in ("best", "restarts"))
    assert restarts.sum() > 3
    assert restarts[falls < 0].all()
