"""A global search along one coordinate after another, by Brent-STEP (Baudiš and Pošík 2015).

STEP (Swarzberg, Seront and Bersini 1994) halves the interval in which the least curvature would
give a new best. A parabola through a dip takes its turn whenever it promises one.
"""

import math

import numpy as np

from evorun.compiled import Array, State, inline, kernel
from evorun.encodings.reals import Box
from evorun.engine.population import Population, copy_genes, copy_member, is_better

SAMPLES_PER_LINE = 80
# The scan ends after this many lines in a row without a real gain.
PATIENCE = 3
# As a share of the spread of costs along the line.
LEAST_GAIN = 1e-12
REAL_GAIN = 1e-5


class LineScan(State):
    box: Box
    # The samples on the current line, in the order of their places.
    places: Array
    costs: Array
    count: int = 0
    gene: int = 0
    cost_before: float = 0.0
    lines_left: int = 0
    gained: bool = False


def line_scan_in(box: Box) -> LineScan:
    return LineScan(box=box, places=np.zeros(SAMPLES_PER_LINE), costs=np.zeros(SAMPLES_PER_LINE))


@kernel
def begin_scan(scan: LineScan) -> None:
    scan.count, scan.lines_left, scan.gained = 0, min(PATIENCE, len(scan.box.low)), False


@inline
def vertex(places: Array, costs: Array, at: int) -> tuple[float, float]:
    """Of the parabola through this sample and its two neighbours."""
    left, right = places[at] - places[at - 1], places[at + 1] - places[at]
    fall, rise = (costs[at] - costs[at - 1]) / left, (costs[at + 1] - costs[at]) / right
    curvature = (rise - fall) / (left + right)
    slope = fall + curvature * left
    return places[at] - slope / (2 * curvature), costs[at] - slope**2 / (4 * curvature)


@kernel
def next_place(places: Array, costs: Array) -> float:
    lowest, spread = costs.min(), costs.max() - costs.min()
    chosen, promise = np.nan, lowest - LEAST_GAIN * spread
    for at in range(1, len(places) - 1 if len(places) % 3 else 0):
        if costs[at - 1] > costs[at] < costs[at + 1]:
            place, cost = vertex(places, costs, at)
            if cost < promise and places[at - 1] < place < places[at + 1] and place != places[at]:
                chosen, promise = place, cost
    if not np.isnan(chosen):
        return chosen
    aim, easiest, chosen = lowest - max(REAL_GAIN * spread, 1e-300), np.inf, places[0]
    for at in range(1, len(places)):
        width = places[at] - places[at - 1]
        difficulty = (math.sqrt(costs[at - 1] - aim) + math.sqrt(costs[at] - aim)) / width
        if difficulty < easiest:
            chosen, easiest = places[at - 1] + width / 2, difficulty
    return float(chosen)


@inline
def _insert(scan: LineScan, place: float, cost: float) -> None:
    at = scan.count
    while at and scan.places[at - 1] > place:
        scan.places[at], scan.costs[at] = scan.places[at - 1], scan.costs[at - 1]
        at -= 1
    scan.places[at], scan.costs[at] = place, cost
    scan.count += 1


@kernel
def propose(scan: LineScan, best: Population, point: Array) -> None:
    gene = scan.gene
    if scan.count == 0:
        scan.cost_before = best.costs[0, 0]
        _insert(scan, best.genomes[0, gene], scan.cost_before)
    copy_genes(best.genomes[0], point)
    if scan.count < 3:
        point[gene] = scan.box.low[gene] if scan.count == 1 else scan.box.high[gene]
    else:
        point[gene] = next_place(scan.places[: scan.count], scan.costs[: scan.count])


@kernel
def take_in(scan: LineScan, best: Population, batch: Population) -> bool:
    """Learn from the batch's first row, and say whether that ends a line."""
    comparable = batch.violations[0] == best.violations[0] < np.inf
    cost = batch.costs[0, 0] if comparable else scan.costs[: scan.count].max()
    _insert(scan, batch.genomes[0, scan.gene], cost)
    better = is_better(batch, 0, best, 0)
    if better:
        copy_member(batch, 0, best, 0)
    less_violation = better and not comparable
    if scan.count < len(scan.places) and not less_violation:
        return False
    spread = scan.costs[: scan.count].max() - best.costs[0, 0]
    scan.lines_left -= 1
    if less_violation or scan.cost_before - best.costs[0, 0] > REAL_GAIN * spread:
        # Where one coordinate gains alone, all are worth a look.
        scan.lines_left, scan.gained = len(scan.box.low), True
    scan.count, scan.gene = 0, (scan.gene + 1) % len(scan.box.low)
    return True
