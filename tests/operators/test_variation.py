import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun import registry
from evorun.encodings.bits import Bits
from evorun.encodings.integers import Categories, Integers
from evorun.encodings.permutations import Permutations
from evorun.encodings.reals import Reals
from evorun.engine.random import seeded_stream
from evorun.operators.crossover.cut_points import exchange_pieces
from evorun.operators.crossover.order import cross_segment
from evorun.operators.crossover.pmx import exchange_segment
from evorun.operators.crossover.sbx import spread_factor
from evorun.operators.mutation.polynomial import polynomial_step
from tests.helpers import task_for

SPACES = {
    "bits": Bits,
    "reals": lambda n: Reals.between(-2, 3, n),
    "integers": lambda n: Integers.between(-2, 3, n),
    "categories": lambda n: Categories.between(1, 2, n),
    "permutation": Permutations,
}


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


def test_two_point_swaps_each_inner_piece_equally():
    families = children_of("two_point", Bits(4), [[0] * 4, [1] * 4], 3000)
    kinds, counts = np.unique(families[:, 0], axis=0, return_counts=True)
    assert kinds.tolist() == [[0, 0, 1, 0], [0, 1, 0, 0], [0, 1, 1, 0]]
    assert counts == pytest.approx([1000] * 3, rel=0.1)


@given(points=st.integers(1, 12))
def test_n_point_changes_parent_at_every_cut(points):
    families = children_of("n_point", Bits(10), [[0] * 10, [1] * 10], 20, points=points)
    assert ((np.diff(families) != 0).sum(axis=2) == min(points, 9)).all()


def test_diagonal_crossover_by_hand():
    family = np.repeat([[1], [2], [3]], 5, axis=1)
    exchange_pieces(family, np.array([1, 3]))
    assert family.tolist() == [[1, 2, 2, 3, 3], [2, 3, 3, 1, 1], [3, 1, 1, 2, 2]]


def test_pmx_by_hand():
    family = np.array([[1, 2, 3, 4, 5, 6, 7, 8, 9], [4, 5, 2, 1, 8, 7, 6, 9, 3]], np.int32) - 1
    exchange_segment(operator("crossover", "pmx").routine(Permutations(9)).data, family, 3, 7)
    assert (family + 1).tolist() == [[4, 2, 3, 1, 8, 7, 6, 5, 9], [1, 8, 2, 4, 5, 6, 7, 9, 3]]


def test_edge_recombination_goes_to_the_neighbour_with_fewest_edges():
    # From 0, item 1 has one other neighbour while 5 and 4 have two or more; then only 2 is left.
    families = children_of("edge", Permutations(6), [[0, 1, 2, 3, 4, 5], [0, 1, 2, 5, 3, 4]], 200)
    assert set(map(tuple, families[:, 0, :3])) == {(0, 1, 2)}
    assert len(set(map(tuple, families[:, 0]))) > 1


def test_edge_recombination_inherits_nearly_all_edges():
    def edges(tour):
        return set(map(frozenset, zip(tour, np.roll(tour, 1), strict=True)))

    parents = task_for(Permutations(100)).starting_batch(2).genomes
    known = edges(parents[0]) | edges(parents[1])
    children = children_of("edge", Permutations(100), parents, 50).reshape(-1, 100)
    assert np.mean([len(edges(child) & known) for child in children]) > 93


def test_blend_is_uniform_over_the_widened_interval():
    genes = children_of("blend", Reals.between(-9, 9, 1), [[1], [3]], 5000)
    assert np.quantile(genes, [0, 0.25, 0.5, 1]) == pytest.approx([0, 1, 2, 4], abs=0.06)


def test_no_crossover_copies():
    assert (children_of("none", Bits(2), [[0, 0], [1, 1]], 9) == [[0, 0], [1, 1]]).all()


@pytest.mark.parametrize(("draw", "step"), [(0, -1), (1 / 16, -0.5), (0.5, 0), (15 / 16, 0.5)])
def test_polynomial_step_for_index_two(draw, step):
    assert polynomial_step(float(draw), 1 / 3) == pytest.approx(step)


@pytest.mark.parametrize(
    ("name", "mutants"),
    [
        ("swap", {"1023", "2103", "3120", "0213", "0321", "0132"}),
        ("insertion", {"1023", "1203", "1230", "0213", "0231", "0132", "2013", "3012", "0312"}),
    ],
)
def test_all_moves_of_four_items(name, mutants):
    rows = mutants_of(name, Permutations(4), range(4), 1.0, 300)
    assert {"".join(map(str, row)) for row in rows} == mutants


def test_segment_redraws_one_run_and_favours_no_gene():
    changed = mutants_of("segment", Reals.between(1, 2, 9), [1] * 9, 1.0, 6000, length=4) != 1
    assert changed.mean(axis=0) == pytest.approx([4 / 12] * 9, abs=0.025)
    assert all(np.ptp(np.flatnonzero(row)) + 1 == row.sum() <= 4 for row in changed)


def test_random_reset_takes_each_other_value_equally():
    values, counts = np.unique(
        mutants_of("random_reset", Integers.between(-2, 1, 1), [-1], 1.0, 3000), return_counts=True
    )
    assert values.tolist() == [-2, 0, 1]
    assert counts == pytest.approx([1000] * 3, rel=0.1)
