"""The steps of the stages of `auto`, against hand arithmetic and SciPy."""

import numpy as np
import pytest
from evorun.problems.own.variables import Variable
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, minimize
from scipy.stats import kendalltau

from evorun.algorithms.staged.bfgs import bfgs_update, next_length
from evorun.algorithms.staged.differences import Differences
from evorun.algorithms.staged.levenberg_marquardt import LevenbergMarquardt
from evorun.algorithms.staged.lq_model import QuadraticModel, kendall_tau
from evorun.algorithms.staged.quadratic_program import constrained_step, restoring_step
from evorun.algorithms.staged.rbf_model import RadialBasisModel
from evorun.algorithms.staged.samples import Samples, Shared
from evorun.algorithms.staged.start import precision_of
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.encodings.reals import Box

seeds = st.integers(0, 2**32)


def cube_of(low, high, kinds=None):
    return UnitCube(Box(low=np.array(low, float), high=np.array(high, float)), kinds)


def shared_in(length, columns=1, batch=1):
    nothing = Samples.unscored(np.zeros((1, length)))
    cube, rng = cube_of([0] * length, [1] * length), np.random.default_rng(0)
    return Shared(cube, rng, [], 100, 0, batch, nothing[0], nothing[:0], columns)


def scored(points, function):
    values = np.array([function(point) for point in points])
    return Samples(points, values, values[:, 0], np.zeros(len(points)))


def test_the_bfgs_update_is_the_textbook_one():
    # B = I, s = (1, 0) and y = (2, 1) give B - s sᵀ + y yᵀ / 2.
    factor = bfgs_update(np.eye(2), np.array([1.0, 0]), np.array([2.0, 1]))
    assert np.linalg.inv(factor @ factor.T) == pytest.approx(np.array([[2, 1], [1, 1.5]]))


@given(seeds)
def test_the_updated_hessian_meets_the_secant_equation_and_stays_regular(seed):
    factor, (step, change) = np.eye(4), np.random.default_rng(seed).normal(size=(2, 4))
    factor = bfgs_update(factor, step, change)
    assert np.linalg.matrix_rank(factor) == 4
    if step @ change > 0:
        assert factor @ (change @ factor) == pytest.approx(step)


def test_the_line_search_goes_to_the_vertex_of_a_parabola():
    # (t - 0.3)² has the slope -0.6 at 0.
    assert next_length([0, 1], [0.09, 0.49], -0.6)[0] == pytest.approx(0.3)
    assert next_length([0, 0.2, 1], [0.09, 0.01, 0.49], -0.6) == pytest.approx((0.3, 0.01))


def test_a_step_stops_at_a_constraint_with_its_multiplier():
    # The free step is (2, 2), and d1 + d2 <= 2 holds it at (1, 1).
    far = np.full(2, 9.0)
    found = constrained_step(
        np.eye(2), np.full(2, -2.0), np.ones((1, 2)), np.array([2.0]), -far, far
    )
    assert (found.step, found.multipliers) == (pytest.approx([1, 1]), pytest.approx([1]))


@given(seeds)
def test_the_step_is_that_of_scipy(seed):
    rng = np.random.default_rng(seed)
    factor, gradient = np.eye(3) + 0.2 * rng.normal(size=(3, 3)), 3 * rng.normal(size=3)
    rows, limits, high = rng.normal(size=(4, 3)), rng.random(4), rng.random(3) + 0.01
    hessian = np.linalg.inv(factor @ factor.T)

    def model(d):
        return gradient @ d + d @ hessian @ d / 2

    step = constrained_step(factor, gradient, rows, limits, -high, high).step
    limited = {"bounds": np.c_[-high, high], "constraints": LinearConstraint(rows, ub=limits)}
    assert (rows @ step <= limits + 1e-9).all()
    assert model(step) <= minimize(model, np.zeros(3), method="SLSQP", **limited).fun + 1e-4


def test_constraints_that_contradict_each_other_are_met_halfway():
    rows, limits, one = np.array([[1.0], [-1.0]]), np.array([0.1, -0.5]), np.ones(1)
    assert constrained_step(np.eye(1), one, rows, limits, -one, one) is None
    assert restoring_step(rows, limits, -one, one) == pytest.approx([0.3], abs=1e-5)


@pytest.mark.parametrize("curvature", [None, np.array([[2.0, 1, 0], [1, 2, 0], [0, 0, 1]])])
def test_central_differences_are_exact_for_a_quadratic_even_on_a_bound(curvature):
    def quadratic(x):
        return [x[0] * x[1] + x[2] ** 2]

    centre, differences = np.array([0.3, 0.6, 1.0]), Differences(0.01, central=True)
    points = centre + differences.probes(shared_in(3), centre, curvature)
    assert points.max() <= 1
    slopes = differences.slopes(scored(centre[None], quadratic)[0], scored(points, quadratic))
    assert slopes[:, 0] == pytest.approx([0.6, 0.3, 2])


def test_a_levenberg_marquardt_step():
    def values(x):
        residuals = [2 * (x[0] - 0.7), x[1] - 0.1]
        return [np.dot(residuals, residuals), *residuals]

    start = scored(np.full((1, 2), 0.5), values)[0]
    search = LevenbergMarquardt(shared_in(2, 3), start, Differences(1e-7), 0.0, None)
    search.tell(scored(search.ask(), values))
    # JᵀJ = diag(4, 1), Jᵀr = (-0.8, 0.4), and the first damping is 0.04.
    assert search.ask()[0] == pytest.approx([0.5 + 0.8 / 4.04, 0.5 - 0.4 / 1.04])


def test_the_quadratic_surrogate_finds_the_optimum_of_a_quadratic():
    points = np.random.default_rng(0).normal(size=(30, 3))
    offsets = (points - [1, 2, 3]) @ [[2, 1, 0], [0, 1, 0], [1, 0, 3]]
    model = QuadraticModel(points, (offsets**2).sum(axis=1, keepdims=True) + 5)
    assert model.optimum(3) == pytest.approx([1, 2, 3])
    assert model(np.array([[1.0, 2, 3]])) == pytest.approx(5)


@given(seeds)
def test_kendalls_tau_is_that_of_scipy(seed):
    first, second = np.random.default_rng(seed).integers(0, 6, (2, 20))
    assert kendall_tau(first, second) == pytest.approx(kendalltau(first, second).statistic)


def test_radial_basis_functions_learn_a_power_law_from_a_few_points():
    cube, rng = cube_of([1, 2], [10, 30]), np.random.default_rng(0)
    points, fresh = rng.random((8, 2)), rng.random((200, 2))

    def values(points):
        x, y = np.array(list(map(cube.genes_of, points))).T
        return np.c_[x + y, 500 / (x * y**2) - 1]

    outputs = RadialBasisModel(cube, points, values(points))(fresh)
    assert outputs[:, 1] == pytest.approx(np.log1p(values(fresh)[:, 1]), abs=1e-4)


@given(seeds)
def test_the_slopes_of_radial_basis_functions(seed):
    rng = np.random.default_rng(seed)
    points, at = rng.random((14, 3)), rng.random(3)
    model = RadialBasisModel(cube_of([1, 0, 2], [5, 1, 9]), points, rng.normal(size=(14, 4)))
    differences = (model(at + 1e-5 * np.eye(3)) - model(at - 1e-5 * np.eye(3))) / 2e-5
    assert model.with_slopes(at)[1] == pytest.approx(differences, rel=1e-4, abs=1e-4)


@given(seeds)
def test_a_rounded_point_stands_for_the_same_design_and_a_neighbour_for_another(seed):
    variables = [
        Variable(low=1, high=4096, type="int", log=True),
        Variable(low=1, high=1e6, type="int"),
        Variable(low=-1, high=2, step=0.25),
        Variable(choices=["a", "b", "c"]),
        Variable(low=1e-3, high=1e3),
    ]
    low, high = zip(*(each.bounds for each in variables), strict=True)
    cube, rng = (
        cube_of(low, high, [each.kind("x") for each in variables]),
        np.random.default_rng(seed),
    )

    def design(point):
        return [
            each.value(gene) for each, gene in zip(variables, cube.genes_of(point), strict=True)
        ]

    point = rng.random(5)
    assert design(cube.rounded(point)) == design(point)
    moved = design(cube.neighbour(point, seed % 4, rng))
    assert [a != b for a, b in zip(moved, design(point), strict=True)] == [
        at == seed % 4 for at in range(5)
    ]


@pytest.mark.parametrize(
    ("value", "precision"),
    [(12.3457, 1e-6), (1 / 3, 0), (4.0, 0), (float(np.float32(0.1)), 2**-23)],
)
def test_precision_is_read_from_the_digits(value, precision):
    assert precision_of(np.array([value])) == pytest.approx(precision)
