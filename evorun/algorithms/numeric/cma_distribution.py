"""How CMA-ES stores its search distribution N(m, sigma² C), and the linear algebra on it.

C = A Aᵀ is factored by Cholesky and not by its eigenvectors, as in Krause, Arbonès and Igel (2016).
In the diagonal form (Ros and Hansen 2008) the matrices keep one column. Samples are stored a gene
to a row, so that every inner loop runs along them.
"""

import math

import numpy as np

from evorun.compiled import Array, Scratch, State, inline, kernel, summing_kernel


class Gaussian(State):
    """The search distribution, with its strategy parameters and the last generation's samples."""

    mean: Array
    sigma: float = 1.0
    # The lower triangles of C and A.
    covariance: Array
    factor: Array
    # The evolution paths p_sigma and p_c.
    sigma_path: Array
    covariance_path: Array
    # λ, the samples in a generation.
    size: int = 0
    generation: int = 0
    # Whether rounding has left C without a Cholesky factor.
    degenerate: bool = False
    # w_i by rank, and the parameters that follow from them.
    weights: Array
    mu_eff: float = 1.0
    c_sigma: float = 0.0
    c_c: float = 0.0
    c_1: float = 0.0
    c_mu: float = 0.0
    # The samples: z is standard normal, and y = A z. `repaired` marks those that left the box.
    z_values: Array
    y_values: Array
    repaired: Array
    # ⟨y⟩_w.
    mean_step: Scratch[Array]
    # A number for each sample.
    parent_weights: Scratch[Array]
    rank_mu_weights: Scratch[Array]
    squared_lengths: Scratch[Array]
    weighted_row: Scratch[Array]


def gaussian_for(length: int, capacity: int, diagonal: bool) -> Gaussian:
    shape = length, 1 if diagonal else length
    return Gaussian(
        mean=np.zeros(length),
        covariance=np.zeros(shape),
        factor=np.zeros(shape),
        sigma_path=np.zeros(length),
        covariance_path=np.zeros(length),
        weights=np.zeros(capacity),
        z_values=np.zeros(length * capacity),
        y_values=np.zeros(length * capacity),
        repaired=np.zeros(capacity, np.bool_),
        mean_step=np.zeros(length),
        parent_weights=np.zeros(capacity),
        rank_mu_weights=np.zeros(capacity),
        squared_lengths=np.zeros(capacity),
        weighted_row=np.zeros(capacity),
    )


@inline
def is_diagonal(g: Gaussian) -> bool:
    return bool(g.factor.shape[1] == 1)


@inline
def first_column(g: Gaussian, row: int) -> int:
    """The first column that a row stores: entry (row, j) of C or A lies at [row, j - this]."""
    return row if is_diagonal(g) else 0


@inline
def samples(g: Gaussian, values: Array) -> Array:
    """`z_values` or `y_values` as a matrix, with a column for each sample."""
    return values[: len(g.mean) * g.size].reshape(len(g.mean), g.size)


@inline
def set_identity(g: Gaussian) -> None:
    g.covariance.fill(0.0)
    g.factor.fill(0.0)
    for row in range(len(g.mean)):
        column = row - first_column(g, row)
        g.covariance[row, column] = g.factor[row, column] = 1.0


@summing_kernel
def dot(first: Array, second: Array) -> float:
    total = 0.0
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@summing_kernel
def measure_squared_lengths(z: Array, lengths: Array) -> None:
    lengths.fill(0.0)
    for row in range(len(z)):
        for k in range(z.shape[1]):
            # Not ** 2, whose rounding here would depend on which kernel Numba compiled first.
            lengths[k] += z[row, k] * z[row, k]


@summing_kernel
def multiply_by_factor(g: Gaussian, z: Array, y: Array) -> None:
    """y = A z."""
    for row in range(len(g.mean)):
        first = first_column(g, row)
        y[row].fill(0.0)
        for column in range(first, row + 1):
            entry = g.factor[row, column - first]
            for k in range(z.shape[1]):
                y[row, k] += entry * z[column, k]


@summing_kernel
def solve_with_factor(g: Gaussian, y: Array, z: Array) -> None:
    """z = A⁻¹ y, by forward substitution."""
    for row in range(len(g.mean)):
        first = first_column(g, row)
        for k in range(z.shape[1]):
            z[row, k] = y[row, k]
        for column in range(first, row):
            entry = g.factor[row, column]
            for k in range(z.shape[1]):
                z[row, k] -= entry * z[column, k]
        inverse = 1.0 / g.factor[row, row - first]
        for k in range(z.shape[1]):
            z[row, k] *= inverse


@kernel
def cholesky(g: Gaussian) -> None:
    """Compute A from C."""
    factor = g.factor
    for row in range(len(g.mean)):
        first = first_column(g, row)
        for column in range(first, row + 1):
            at = column - first
            rest = g.covariance[row, at] - dot(factor[row, :at], factor[column, :at])
            if column < row:
                factor[row, at] = rest / factor[column, at]
            elif rest > 1e-15 * g.covariance[row, at]:
                factor[row, at] = math.sqrt(rest)
            else:
                g.degenerate = True
                return


@kernel
def widest_deviation(g: Gaussian) -> float:
    """The largest standard deviation of a gene, as a share of its range."""
    widest = 0.0
    for row in range(len(g.mean)):
        widest = max(widest, g.covariance[row, row - first_column(g, row)])
    return g.sigma * math.sqrt(widest)
