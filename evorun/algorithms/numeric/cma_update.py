"""The search distribution of CMA-ES. Equations are numbered as in Hansen's tutorial (2016).

The covariance is factored by Cholesky and not by its eigenvectors, as in Krause, Arbonès and Igel
(2016). In the diagonal form (Ros and Hansen 2008) the matrices keep one column. Samples are stored
a gene to a row, so that every inner loop runs along them.
"""

import math

import numpy as np

from evorun.compiled import Array, State, inline, kernel, summing_kernel
from evorun.engine.random import Stream, fill_normal


class Gaussian(State):
    mean: Array
    sigma: float = 1.0
    covariance: Array
    factor: Array
    sigma_path: Array
    covariance_path: Array
    size: int = 0
    generation: int = 0
    degenerate: bool = False
    # By rank, and what follows from them.
    weights: Array
    mu_eff: float = 1.0
    c_sigma: float = 0.0
    c_c: float = 0.0
    c_1: float = 0.0
    c_mu: float = 0.0
    # The samples: z standard normal, y = factor z, and which of them were moved after the draw.
    z_values: Array
    y_values: Array
    moved: Array
    work: Array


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
        moved=np.zeros(capacity, np.bool_),
        work=np.zeros((3, capacity)),
    )


@inline
def first_column(g: Gaussian, row: int) -> int:
    """The entry of a row and a column j lies at j less this."""
    return row if g.factor.shape[1] == 1 else 0


@inline
def samples(g: Gaussian, values: Array) -> Array:
    return values[: len(g.mean) * g.size].reshape(len(g.mean), g.size)


@kernel
def reset(g: Gaussian, size: int, sigma: float, active: bool) -> None:
    """Equations 49 to 58."""
    n, parents = len(g.mean), size // 2
    g.size, g.sigma, g.generation, g.degenerate = size, sigma, 0, False
    g.sigma_path.fill(0.0)
    g.covariance_path.fill(0.0)
    g.covariance.fill(0.0)
    g.factor.fill(0.0)
    for row in range(n):
        column = row - first_column(g, row)
        g.covariance[row, column] = g.factor[row, column] = 1.0
    good = bad = good_squares = bad_squares = 0.0
    for rank in range(size):
        weight = g.weights[rank] = math.log((size + 1) / 2 / (rank + 1))
        good, good_squares = good + max(weight, 0.0), good_squares + max(weight, 0.0) ** 2
        bad, bad_squares = bad - min(weight, 0.0), bad_squares + min(weight, 0.0) ** 2
    mu_eff = g.mu_eff = good**2 / good_squares
    haste = (n + 2) / 3 if g.factor.shape[1] == 1 else 1.0
    g.c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
    g.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
    g.c_1 = haste * 2 / ((n + 1.3) ** 2 + mu_eff)
    g.c_mu = min(1 - g.c_1, haste * 2 * (0.25 + mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
    keeps_definite = (1 - g.c_1 - g.c_mu) / (n * g.c_mu)
    negative = min(1 + g.c_1 / g.c_mu, 1 + 2 * bad**2 / bad_squares / (mu_eff + 2), keeps_definite)
    for rank in range(size):
        g.weights[rank] *= 1 / good if rank < parents else active * negative / bad


@summing_kernel
def draw(g: Gaussian, rng: Stream) -> None:
    z, y = samples(g, g.z_values), samples(g, g.y_values)
    fill_normal(rng, z.reshape(-1))
    g.moved.fill(False)
    for row in range(len(g.mean)):
        first = first_column(g, row)
        y[row].fill(0.0)
        for column in range(first, row + 1):
            entry = g.factor[row, column - first]
            for k in range(z.shape[1]):
                y[row, k] += entry * z[column, k]


@summing_kernel
def _squared_lengths(z: Array, lengths: Array) -> None:
    lengths.fill(0.0)
    for row in range(len(z)):
        for k in range(z.shape[1]):
            lengths[k] += z[row, k] ** 2


@summing_kernel
def absorb_moves(g: Gaussian) -> None:
    """Solve for z after y has changed, and shorten a step that is now unlikely (Hansen 2011)."""
    z, y, n = samples(g, g.z_values), samples(g, g.y_values), len(g.mean)
    for row in range(n):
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
    lengths, longest = g.work[0, : g.size], math.sqrt(n) + 2 * n / (n + 2)
    _squared_lengths(z, lengths)
    for k in range(g.size):
        if g.moved[k] and lengths[k] > longest**2:
            for row in range(n):
                z[row, k] *= longest / math.sqrt(lengths[k])
                y[row, k] *= longest / math.sqrt(lengths[k])


@summing_kernel
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@kernel
def _refactor(g: Gaussian) -> None:
    factor = g.factor
    for row in range(len(g.mean)):
        first = first_column(g, row)
        for column in range(first, row + 1):
            at = column - first
            rest = g.covariance[row, at] - _dot(factor[row, :at], factor[column, :at])
            if column < row:
                factor[row, at] = rest / factor[column, at]
            elif rest > 1e-15 * g.covariance[row, at]:
                factor[row, at] = math.sqrt(rest)
            else:
                g.degenerate = True
                return


@summing_kernel
def _adapt_covariance(g: Gaussian, order: Array, stalled: bool) -> None:
    """Equations 46 and 47. A sample that was moved gets no negative weight."""
    y, n, path = samples(g, g.y_values), len(g.mean), g.covariance_path
    weights, weighted = g.work[0, : g.size], g.work[1, : g.size]
    _squared_lengths(samples(g, g.z_values), weighted)
    total = 0.0
    for rank in range(g.size):
        k, weight = order[rank], g.weights[rank]
        weight = 0.0 if weight < 0 and g.moved[k] else weight
        total += weight
        weights[k] = g.c_mu * (weight * n / weighted[k] if weight < 0 else weight)
    kept = 1 + g.c_1 * stalled * g.c_c * (2 - g.c_c) - g.c_1 - g.c_mu * total
    for row in range(n):
        first = first_column(g, row)
        for k in range(len(weights)):
            weighted[k] = weights[k] * y[row, k]
        for column in range(first, row + 1):
            change = g.c_1 * path[row] * path[column]
            for k in range(len(weights)):
                change += weighted[k] * y[column, k]
            g.covariance[row, column - first] = kept * g.covariance[row, column - first] + change


@kernel
def update(g: Gaussian, order: Array, scales: Array) -> None:
    """Equations 41 to 47, for samples ranked in this order. Gene i moves in units of scales[i]."""
    z, y, n = samples(g, g.z_values), samples(g, g.y_values), len(g.mean)
    pull = g.work[2, : g.size]
    for rank in range(g.size):
        pull[order[rank]] = max(g.weights[rank], 0.0)
    g.generation += 1
    gain = math.sqrt(g.c_sigma * (2 - g.c_sigma) * g.mu_eff)
    for row in range(n):
        g.sigma_path[row] = (1 - g.c_sigma) * g.sigma_path[row] + gain * _dot(pull, z[row])
    expected = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
    length = math.sqrt(_dot(g.sigma_path, g.sigma_path)) / expected
    stalled = length / math.sqrt(1 - (1 - g.c_sigma) ** (2 * g.generation)) >= 1.4 + 2 / (n + 1)
    gain = 0.0 if stalled else math.sqrt(g.c_c * (2 - g.c_c) * g.mu_eff)
    for row in range(n):
        step = _dot(pull, y[row])
        g.mean[row] += g.sigma * scales[row] * step
        g.covariance_path[row] = (1 - g.c_c) * g.covariance_path[row] + gain * step
    _adapt_covariance(g, order, stalled)
    damping = 1 + 2 * max(0.0, math.sqrt((g.mu_eff - 1) / (n + 1)) - 1) + g.c_sigma
    g.sigma *= math.exp(min(1.0, g.c_sigma / damping * (length - 1)))
    # The covariance changes slowly, so that a large one need not be factored each time.
    if g.generation % max(1, int(0.5 / (n * (g.c_1 + g.c_mu)))) == 0:
        _refactor(g)


@kernel
def widest_deviation(g: Gaussian) -> float:
    widest = 0.0
    for row in range(len(g.mean)):
        widest = max(widest, g.covariance[row, row - first_column(g, row)])
    return g.sigma * math.sqrt(widest)
