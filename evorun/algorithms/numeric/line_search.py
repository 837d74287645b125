"""A global search along one coordinate after another, by Brent-STEP (Baudiš and Pošík 2015).

STEP (Swarzberg, Seront and Bersini 1994) halves the interval in which the least curvature would
give a new best. Brent's parabolic step comes first whenever it predicts one.
"""

import math

import numpy as np

from evorun.compiled import Array, State, inline, kernel
from evorun.encodings.reals import Box
from evorun.engine.population import Population, copy_genes, copy_member, is_better

SAMPLES_PER_LINE = 80
# The search ends after this many lines in a row without a real gain.
PATIENCE = 3
# As a share of the spread of costs along the line.
LEAST_GAIN = 1e-12
REAL_GAIN = 1e-5


class LineSearch(State):
    """The progress of a search along one coordinate after another."""

    box: Box
    # The samples on the current line, in the order of their positions.
    positions: Array
    costs: Array
    count: int = 0
    gene: int = 0
    cost_before: float = 0.0
    lines_left: int = 0
    gained: bool = False


def line_search_in(box: Box) -> LineSearch:
    return LineSearch(
        box=box, positions=np.zeros(SAMPLES_PER_LINE), costs=np.zeros(SAMPLES_PER_LINE)
    )


@kernel
def begin_lines(search: LineSearch) -> None:
    search.count, search.lines_left, search.gained = 0, min(PATIENCE, len(search.box.low)), False


@inline
def vertex(positions: Array, costs: Array, at: int) -> tuple[float, float]:
    """The vertex of the parabola through this sample and its two neighbours, and its cost."""
    left, right = positions[at] - positions[at - 1], positions[at + 1] - positions[at]
    left_slope = (costs[at] - costs[at - 1]) / left
    right_slope = (costs[at + 1] - costs[at]) / right
    curvature = (right_slope - left_slope) / (left + right)
    slope = left_slope + curvature * left
    return positions[at] - slope / (2 * curvature), costs[at] - slope**2 / (4 * curvature)


@kernel
def next_position(positions: Array, costs: Array) -> float:
    lowest, spread = costs.min(), costs.max() - costs.min()
    chosen, predicted = np.nan, lowest - LEAST_GAIN * spread
    for at in range(1, len(positions) - 1 if len(positions) % 3 else 0):
        if costs[at - 1] > costs[at] < costs[at + 1]:
            position, cost = vertex(positions, costs, at)
            is_between = positions[at - 1] < position < positions[at + 1]
            if cost < predicted and is_between and position != positions[at]:
                chosen, predicted = position, cost
    if not np.isnan(chosen):
        return chosen
    aim, easiest, chosen = lowest - max(REAL_GAIN * spread, 1e-300), np.inf, positions[0]
    for at in range(1, len(positions)):
        width = positions[at] - positions[at - 1]
        difficulty = (math.sqrt(costs[at - 1] - aim) + math.sqrt(costs[at] - aim)) / width
        if difficulty < easiest:
            chosen, easiest = positions[at - 1] + width / 2, difficulty
    return float(chosen)


@inline
def _insert(search: LineSearch, position: float, cost: float) -> None:
    at = search.count
    while at and search.positions[at - 1] > position:
        search.positions[at], search.costs[at] = search.positions[at - 1], search.costs[at - 1]
        at -= 1
    search.positions[at], search.costs[at] = position, cost
    search.count += 1


@kernel
def propose_point(search: LineSearch, best: Population, point: Array) -> None:
    gene = search.gene
    if search.count == 0:
        search.cost_before = best.costs[0, 0]
        _insert(search, best.genomes[0, gene], search.cost_before)
    copy_genes(best.genomes[0], point)
    if search.count < 3:
        point[gene] = search.box.low[gene] if search.count == 1 else search.box.high[gene]
    else:
        point[gene] = next_position(search.positions[: search.count], search.costs[: search.count])


@kernel
def record_point(search: LineSearch, best: Population, batch: Population) -> bool:
    """Learn from the batch's first row, and say whether that ends a line."""
    comparable = batch.violations[0] == best.violations[0] < np.inf
    cost = batch.costs[0, 0] if comparable else search.costs[: search.count].max()
    _insert(search, batch.genomes[0, search.gene], cost)
    better = is_better(batch, 0, best, 0)
    if better:
        copy_member(batch, 0, best, 0)
    less_violation = better and not comparable
    if search.count < len(search.positions) and not less_violation:
        return False
    spread = search.costs[: search.count].max() - best.costs[0, 0]
    search.lines_left -= 1
    if less_violation or search.cost_before - best.costs[0, 0] > REAL_GAIN * spread:
        # A gain along one coordinate suggests a separable problem, so all are searched.
        search.lines_left, search.gained = len(search.box.low), True
    search.count, search.gene = 0, (search.gene + 1) % len(search.box.low)
    return True
