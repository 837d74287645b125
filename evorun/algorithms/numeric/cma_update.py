"""The steps of CMA-ES, with the symbols and equation numbers of Hansen's tutorial (2016).

The Cholesky factor A stands in for the tutorial's B D, and so z for its C^(-1/2) y. `order` lists
the samples from best to worst.
"""

import math

from evorun.algorithms.numeric.cma_distribution import (
    Gaussian,
    cholesky,
    dot,
    first_column,
    is_diagonal,
    measure_squared_lengths,
    multiply_by_factor,
    samples,
    set_identity,
    solve_with_factor,
)
from evorun.compiled import Array, inline, kernel, summing_kernel
from evorun.engine.random import Stream, fill_normal


@kernel
def initialise(g: Gaussian, size: int, sigma: float, active: bool) -> None:
    """C = I and p_sigma = p_c = 0, with the default parameters for λ = size."""
    g.size, g.sigma, g.generation, g.degenerate = size, sigma, 0, False
    g.sigma_path.fill(0.0)
    g.covariance_path.fill(0.0)
    set_identity(g)
    _set_default_parameters(g, active)


@inline
def _set_default_parameters(g: Gaussian, active: bool) -> None:
    """Equations 49 to 58."""
    n, mu = len(g.mean), g.size // 2
    positive = negative = positive_squares = negative_squares = 0.0
    for rank in range(g.size):
        weight = g.weights[rank] = math.log((g.size + 1) / 2 / (rank + 1))  # (49)
        positive += max(weight, 0.0)
        positive_squares += max(weight, 0.0) ** 2
        negative -= min(weight, 0.0)
        negative_squares += min(weight, 0.0) ** 2
    mu_eff = g.mu_eff = positive**2 / positive_squares
    g.c_sigma = (mu_eff + 2) / (n + mu_eff + 5)  # (55)
    g.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)  # (56)
    # A diagonal C has fewer entries to learn, and so can learn faster (Ros and Hansen 2008).
    speed = (n + 2) / 3 if is_diagonal(g) else 1.0
    g.c_1 = speed * 2 / ((n + 1.3) ** 2 + mu_eff)  # (57)
    c_mu = speed * 2 * (0.25 + mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff)  # (58)
    g.c_mu = min(1 - g.c_1, c_mu)
    alpha_mu = 1 + g.c_1 / g.c_mu  # (50)
    alpha_mu_eff = 1 + 2 * negative**2 / negative_squares / (mu_eff + 2)  # (51)
    alpha_definite = (1 - g.c_1 - g.c_mu) / (n * g.c_mu)  # (52)
    alpha = min(alpha_mu, alpha_mu_eff, alpha_definite)
    for rank in range(g.size):
        g.weights[rank] *= 1 / positive if rank < mu else active * alpha / negative  # (53)


@inline
def sample_steps(g: Gaussian, rng: Stream) -> Array:
    """Equations 38 and 39: z ~ N(0, I), and y = A z ~ N(0, C). Returns y."""
    z, y = samples(g, g.z_values), samples(g, g.y_values)
    fill_normal(rng, z.reshape(-1))
    multiply_by_factor(g, z, y)
    g.repaired.fill(False)
    return y


@summing_kernel
def inject_repaired(g: Gaussian) -> None:
    """Solve for z after repairs have changed y, and shorten steps that are now unlikely.

    This is Hansen's (2011) rule for injected solutions.
    """
    z, y, n = samples(g, g.z_values), samples(g, g.y_values), len(g.mean)
    solve_with_factor(g, y, z)
    lengths, longest = g.squared_lengths[: g.size], math.sqrt(n) + 2 * n / (n + 2)
    measure_squared_lengths(z, lengths)
    for k in range(g.size):
        if g.repaired[k] and lengths[k] > longest * longest:
            for row in range(n):
                z[row, k] *= longest / math.sqrt(lengths[k])
                y[row, k] *= longest / math.sqrt(lengths[k])


@inline
def select_and_recombine(g: Gaussian, order: Array, scales: Array) -> None:
    """Equations 41 and 42: m moves by sigma ⟨y⟩_w, and gene i does so in units of scales[i]."""
    y, weights = samples(g, g.y_values), g.parent_weights[: g.size]
    for rank in range(g.size):
        weights[order[rank]] = max(g.weights[rank], 0.0)
    for row in range(len(g.mean)):
        step = g.mean_step[row] = dot(weights, y[row])
        g.mean[row] += g.sigma * scales[row] * step


@inline
def update_sigma_path(g: Gaussian) -> float:
    """Equation 43. Returns the length of p_sigma, relative to that under random selection."""
    z, weights, n = samples(g, g.z_values), g.parent_weights[: g.size], len(g.mean)
    gain = math.sqrt(g.c_sigma * (2 - g.c_sigma) * g.mu_eff)
    for row in range(n):
        g.sigma_path[row] = (1 - g.c_sigma) * g.sigma_path[row] + gain * dot(weights, z[row])
    expected = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
    return math.sqrt(dot(g.sigma_path, g.sigma_path)) / expected


@inline
def adapt_step_size(g: Gaussian, path_length: float) -> None:
    """Equation 44, with d_sigma from equation 55. The step size grows by at most a factor e."""
    d_sigma = 1 + 2 * max(0.0, math.sqrt((g.mu_eff - 1) / (len(g.mean) + 1)) - 1) + g.c_sigma
    g.sigma *= math.exp(min(1.0, g.c_sigma / d_sigma * (path_length - 1)))


@inline
def is_stalled(g: Gaussian, path_length: float) -> bool:
    """Whether h_sigma = 0. A long p_sigma means too small a sigma, which C must not offset."""
    unbiased = path_length / math.sqrt(1 - (1 - g.c_sigma) ** (2 * g.generation))
    return unbiased >= 1.4 + 2 / (len(g.mean) + 1)


@inline
def update_covariance_path(g: Gaussian, stalled: bool) -> None:
    """Equation 45."""
    gain = 0.0 if stalled else math.sqrt(g.c_c * (2 - g.c_c) * g.mu_eff)
    for row in range(len(g.mean)):
        g.covariance_path[row] = (1 - g.c_c) * g.covariance_path[row] + gain * g.mean_step[row]


@summing_kernel
def _weigh_for_rank_mu(g: Gaussian, order: Array, weights: Array) -> float:
    """Equation 46: fill in c_μ w°, and return Σ w. A repaired sample gets no negative weight."""
    n, lengths = len(g.mean), g.squared_lengths[: g.size]
    measure_squared_lengths(samples(g, g.z_values), lengths)
    total = 0.0
    for rank in range(g.size):
        k, weight = order[rank], g.weights[rank]
        weight = 0.0 if weight < 0 and g.repaired[k] else weight
        total += weight
        weights[k] = g.c_mu * (weight * n / lengths[k] if weight < 0 else weight)
    return total


@summing_kernel
def adapt_covariance(g: Gaussian, order: Array, stalled: bool) -> None:
    """Equation 47: C decays, and gains the rank-one and the rank-μ update, in one pass."""
    y, n, path = samples(g, g.y_values), len(g.mean), g.covariance_path
    weights, weighted = g.rank_mu_weights[: g.size], g.weighted_row[: g.size]
    total = _weigh_for_rank_mu(g, order, weights)
    decay = 1 + g.c_1 * stalled * g.c_c * (2 - g.c_c) - g.c_1 - g.c_mu * total
    for row in range(n):
        first = first_column(g, row)
        for k in range(len(weights)):
            weighted[k] = weights[k] * y[row, k]
        for column in range(first, row + 1):
            # The rank-one update, c_1 p_c p_cᵀ.
            change = g.c_1 * path[row] * path[column]
            # The rank-μ update, c_μ Σ w° y yᵀ.
            for k in range(len(weights)):
                change += weighted[k] * y[column, k]
            g.covariance[row, column - first] = decay * g.covariance[row, column - first] + change


@inline
def decompose_if_due(g: Gaussian) -> None:
    """A large C changes slowly, so that it need not be factored in every generation."""
    if g.generation % max(1, int(0.5 / (len(g.mean) * (g.c_1 + g.c_mu)))) == 0:
        cholesky(g)
