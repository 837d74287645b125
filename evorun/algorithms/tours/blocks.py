"""The block2 strategy: a set of AB-cycles round a central one that cuts A into few pieces.

Along A, each of its own edges belongs to some cycle. Where one of two in a row is in the set and
the other is not, the child switches parent, and may close a loop. A tabu search keeps such places
few.
"""

import numpy as np

from evorun.algorithms.tours.ab_cycles import Cycles
from evorun.algorithms.tours.sorting import sort
from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below

PATIENCE = 20
LONGEST_TENURE = 10


class Blocks(Struct):
    cycle_at: Array
    # For each of A's edges in `Cycles.cities`, the cycles of the edge before it and the edge after.
    beside: Array
    # For each cycle: its borders with other cycles, those of them with the set, and its tabu.
    borders: Array
    shared: Array
    free_at: Array
    inside: Array
    chosen: Array
    switches: int = 0
    # For sorting: a key times the count, plus an index. In the end, the cycles by falling size.
    ranked: Array


def blocks_for(cities: int) -> Blocks:
    borders, shared, free_at = np.zeros((3, cities), np.int64)
    inside, chosen = np.zeros((2, cities), np.bool_)
    return Blocks(
        cycle_at=np.zeros(cities, np.int64),
        beside=np.zeros(2 * cities, np.int64),
        borders=borders,
        shared=shared,
        free_at=free_at,
        inside=inside,
        chosen=chosen,
        ranked=np.zeros(cities, np.int64),
    )


@kernel
def find_borders(blocks: Blocks, cycles: Cycles, a: Array, position: Array) -> None:
    edges, cities = cycles.starts[cycles.count] // 2, cycles.cities
    along = blocks.ranked[:edges]
    for number in range(cycles.count):
        blocks.borders[number] = 0
        for at in range(cycles.starts[number], cycles.starts[number + 1], 2):
            earlier = cities[at] if a[cities[at], 1] == cities[at + 1] else cities[at + 1]
            along[at // 2], blocks.cycle_at[at // 2] = position[earlier] * edges + at // 2, number
    sort(along)
    for place in range(edges):
        one, other = along[place - 1] % edges, along[place] % edges
        first, second = blocks.cycle_at[one], blocks.cycle_at[other]
        blocks.beside[2 * one + 1], blocks.beside[2 * other] = second, first
        blocks.borders[first] += first != second
        blocks.borders[second] += first != second
    for number in range(cycles.count):
        along[number] = number - size_of(cycles, number) * cycles.count
    sort(along[: cycles.count])


@inline
def _change_by(blocks: Blocks, number: int) -> int:
    change = blocks.borders[number] - 2 * blocks.shared[number]
    return int(-change if blocks.inside[number] else change)


@inline
def _toggle(blocks: Blocks, cycles: Cycles, number: int) -> None:
    blocks.switches += _change_by(blocks, number)
    blocks.inside[number] = not blocks.inside[number]
    for other in blocks.beside[cycles.starts[number] : cycles.starts[number + 1]]:
        blocks.shared[other] += (other != number) * (1 if blocks.inside[number] else -1)


@inline
def size_of(cycles: Cycles, number: int) -> int:
    return int(cycles.starts[number + 1] - cycles.starts[number])


@kernel
def choose_block(blocks: Blocks, cycles: Cycles, rng: Stream, rank: int) -> None:
    """Mark in `chosen` a set round the cycle that has this rank by size."""
    count, centre = cycles.count, blocks.ranked[rank] % cycles.count
    for number in range(count):
        blocks.inside[number], blocks.shared[number], blocks.free_at[number] = False, 0, 0
    blocks.switches = 0
    _toggle(blocks, cycles, centre)
    for number in blocks.beside[cycles.starts[centre] : cycles.starts[centre + 1]]:
        if size_of(cycles, number) < size_of(cycles, centre) and not blocks.free_at[number]:
            blocks.free_at[number] = -1
            if below(rng, 2):
                _toggle(blocks, cycles, number)
    fewest, step, last_gain = blocks.switches, 0, 0
    copy_genes(blocks.inside, blocks.chosen[:count])
    while step - last_gain < PATIENCE:
        step, pick, least = step + 1, centre, len(blocks.beside)
        for number in range(count):
            if number != centre and (blocks.inside[number] or blocks.shared[number]):
                change = _change_by(blocks, number)
                if change < least and (
                    blocks.free_at[number] < step or blocks.switches + change < fewest
                ):
                    pick, least = number, change
        if pick != centre:
            _toggle(blocks, cycles, pick)
            blocks.free_at[pick] = step + 1 + below(rng, LONGEST_TENURE)
            # With no switch at all, the child would be B.
            if 0 < blocks.switches < fewest:
                fewest, last_gain = blocks.switches, step
                copy_genes(blocks.inside, blocks.chosen[:count])
