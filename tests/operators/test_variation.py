import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun import registry
from evorun.encodings.bits import Bits
from evorun.encodings.permutations import Permutations
from evorun.encodings.reals import Reals
from evorun.engine.random import seeded_stream
from evorun.operators.crossover.order import cross_segment
from evorun.operators.crossover.sbx import spread_factor
from tests.helpers import task_for

SPACES = {"bits": Bits, "reals": lambda n: Reals.between(-2, 3, n), "permutation": Permutations}


def fitting(role):
    plugins = registry.plugins(f"operators/{role}")
    return [(plugin.name, kind) for plugin in plugins for kind in SPACES if plugin.accepts(kind)]


def operator(role, name, **settings):
    plugin = registry.find(f"operators/{role}", name)
    return plugin.load()(**plugin.defaults | settings)


def assert_inside(space, rows):
    for row in rows:
        assert np.array_equal(space.from_values(space.to_values(row)), row)


def children_of(name, space, parents, rounds, **settings):
    cross, rng = operator("crossover", name, **settings).routine(space), seeded_stream(0)
    families = np.array([parents] * rounds, space.dtype)
    for family in families:
        cross(rng, family)
    return families


def mutants_of(name, space, genome, rate, rounds, **settings):
    mutate, rng = operator("mutation", name, **settings).routine(space), seeded_stream(0)
    rows = np.array([genome] * rounds, space.dtype)
    for row in rows:
        mutate(rng, row, rate)
    return rows


@pytest.mark.parametrize(("name", "kind"), fitting("crossover"))
@given(length=st.integers(1, 150), seed=st.integers(0, 1000))
def test_children_are_valid(name, kind, length, seed):
    space = SPACES[kind](length)
    parents = task_for(space, seed=seed).starting_batch(operator("crossover", name).family_size)
    for family in children_of(name, space, parents.genomes, 3):
        assert_inside(space, family)


@pytest.mark.parametrize(("name", "kind"), fitting("mutation"))
@given(length=st.integers(1, 150), seed=st.integers(0, 1000), rate=st.floats(0, 1))
def test_mutants_are_valid_and_rate_zero_changes_nothing(name, kind, length, seed, rate):
    space = SPACES[kind](length)
    (genome,) = task_for(space, seed=seed).starting_batch(1).genomes
    assert_inside(space, mutants_of(name, space, genome, rate, 3))
    assert (mutants_of(name, space, genome, 0.0, 3) == genome).all()


def test_one_point_uses_each_inner_cut_equally():
    families = children_of("one_point", Bits(4), [[0] * 4, [1] * 4], 3000)
    kinds, counts = np.unique(families[:, 0], axis=0, return_counts=True)
    assert kinds.tolist() == [[0, 0, 0, 1], [0, 0, 1, 1], [0, 1, 1, 1]]
    assert counts == pytest.approx([1000] * 3, rel=0.1)
    assert (families.sum(axis=1) == 1).all()


def test_uniform_swaps_each_gene_half_the_time():
    families = children_of("uniform", Bits(100), [[0] * 100, [1] * 100], 2000)
    assert families[:, 0].mean(axis=0) == pytest.approx([0.5] * 100, abs=0.05)
    assert (families.sum(axis=1) == 1).all()


def test_order_crossover_by_hand():
    family = np.array([[1, 2, 3, 4, 5, 6, 7, 8, 9], [4, 5, 2, 1, 8, 7, 6, 9, 3]], np.int32) - 1
    cross_segment(operator("crossover", "order").routine(Permutations(9)).data, family, 3, 7)
    assert (family + 1).tolist() == [[2, 1, 8, 4, 5, 6, 7, 9, 3], [3, 4, 5, 1, 8, 7, 6, 9, 2]]


@pytest.mark.parametrize(("draw", "spread"), [(1 / 16, 0.5), (0.5, 1), (15 / 16, 2)])
def test_sbx_spread_for_index_two(draw, spread):
    assert spread_factor(draw, 1 / 3) == pytest.approx(spread, rel=1e-14)


def test_sbx_keeps_the_mean_and_follows_its_distribution():
    families = children_of("sbx", Reals.between(-1e6, 1e6, 70), [[1] * 70, [3] * 70], 500)
    assert families.sum(axis=1) == pytest.approx(4)
    crossed = families[:, 0][families[:, 0] != 1]
    assert crossed.size / (70 * 500) == pytest.approx(0.5, abs=0.01)
    assert (crossed > 2).mean() == pytest.approx(0.5, abs=0.02)
    assert np.quantile(abs(crossed - 2), [1 / 16, 0.5, 15 / 16]) == pytest.approx(
        [0.5, 1, 2], rel=0.05
    )


@pytest.mark.parametrize("rate", [0.01, 0.3, 1.0])
def test_bit_flip_hits_each_bit_independently(rate):
    flips = mutants_of("bit_flip", Bits(50), [0] * 50, rate, 10_000)
    assert flips.mean(axis=0) == pytest.approx([rate] * 50, abs=0.04 * rate**0.5)
    assert flips.sum(axis=1).var() == pytest.approx(50 * rate * (1 - rate), rel=0.1)


def test_gaussian_steps_scale_with_the_range():
    steps = mutants_of("gaussian", Reals.between([-1, -50], [1, 50], 2), [0, 0], 1.0, 5000)
    assert steps.std(axis=0) == pytest.approx([0.2, 10], rel=0.05)


def test_inversion_reverses_one_segment():
    mutants = set(map(tuple, mutants_of("inversion", Permutations(3), [0, 1, 2], 1.0, 100)))
    assert mutants == {(1, 0, 2), (0, 2, 1), (2, 1, 0)}
