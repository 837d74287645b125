"""One pair of parents in EAX: many children, and the one that best trades length for entropy."""

import numpy as np

from evorun.algorithms.tours.ab_cycles import Cycles, trace_cycles
from evorun.algorithms.tours.assembly import (
    Assembly,
    apply_cycle,
    cycle_change,
    find_loops,
    join_smallest_loop,
    restore,
)
from evorun.algorithms.tours.blocks import Blocks, choose_block, find_borders
from evorun.algorithms.tours.edge_frequencies import Census, entropy_change
from evorun.algorithms.tours.sorting import count_below, sort
from evorun.compiled import Array, State, Struct, inline, kernel, signed
from evorun.engine.population import Population, copy_genes
from evorun.engine.random import Stream

# Stands for the entropy lost by a child that loses none.
NO_LOSS = 1e-8


class Herd(State):
    """The population, with each tour in the forms that crossover needs."""

    tours: Population
    links: Array
    positions: Array
    reach: Array
    lengths: Array
    census: Census


class Workshop(Struct):
    """One thread's scratch space."""

    rng: Stream
    cycles: Cycles
    blocks: Blocks
    child: Assembly
    cycle_changes: Array
    tolerance: float
    # The best child so far: the cities at which it differs from A, each with its two links.
    best: Array
    best_changes: int = 0
    best_gain: float = 0.0
    best_merit: float = 0.0
    children: int = 0


@inline
def merit_of(gain: float, entropy: float) -> float:
    """Length gained for each unit of entropy lost."""
    return gain / max(-entropy, NO_LOSS)


@inline
def _consider(shop: Workshop, herd: Herd, a: int, b: int, change: float) -> None:
    """Finish the child whose cycles have been applied, and keep it if it is the best."""
    child, order = shop.child, herd.tours.genomes[a]
    loops = find_loops(child, order)
    for _ in range(loops - 1):
        # A join hardly ever shortens the tour.
        if change < 0.0:
            change += join_smallest_loop(child, order, herd.positions[a], loops, -change)
    like_b = abs(herd.lengths[a] + change - herd.lengths[b]) <= shop.tolerance
    if change < -shop.tolerance and not (like_b and 2 * child.changes >= shop.cycles.difference):
        changed = child.changed[: child.changes]
        merit = merit_of(-change, entropy_change(herd.census, herd.links[a], child.links, changed))
        if merit > shop.best_merit:
            shop.best_merit, shop.best_gain, shop.best_changes = merit, -change, len(changed)
            for row in range(len(changed)):
                city = shop.best[row, 0] = changed[row]
                shop.best[row, 1], shop.best[row, 2] = child.links[city, 0], child.links[city, 1]
    restore(child, herd.links[a], herd.reach[a])


@kernel
def mate(shop: Workshop, herd: Herd, a: int, b: int, children: int, in_blocks: bool) -> None:
    """Leaves the best child in `shop.best`, if any is shorter than A."""
    cycles, blocks, links, changes = shop.cycles, shop.blocks, herd.links[a], shop.cycle_changes
    shop.best_changes, shop.best_merit, shop.best_gain = 0, 0.0, 0.0
    trace_cycles(cycles, shop.rng, links, herd.links[b], len(links) if in_blocks else children)
    shop.children = min(children, cycles.count)
    if cycles.count == 0:
        return
    copy_genes(links.reshape(-1), shop.child.links.reshape(-1))
    copy_genes(herd.reach[a], shop.child.reach)
    for number in range(cycles.count):
        changes[number], blocks.chosen[number] = (
            cycle_change(shop.child.roads, cycles, number),
            True,
        )
    if in_blocks:
        find_borders(blocks, cycles, links, herd.positions[a])
    for child in range(shop.children):
        if in_blocks:
            choose_block(blocks, cycles, shop.rng, child)
        first, stop = (0, cycles.count) if in_blocks else (child, child + 1)
        change = 0.0
        for number in range(first, stop):
            change += changes[number] * blocks.chosen[number]
        if change < 0.0:
            for number in range(first, stop):
                if blocks.chosen[number]:
                    apply_cycle(shop.child, cycles, number, links, herd.positions[a])
            _consider(shop, herd, a, b, change)


@kernel
def write_best(shop: Workshop, order: Array, position: Array, tour: Array) -> None:
    """Spell out the best child of the parent with this order, a stretch of the parent at a time."""
    links, cities, rows = shop.child.links, len(order), shop.best[: shop.best_changes]
    places = shop.child.cuts[: len(rows)]
    for row in range(len(rows)):
        city = rows[row, 0]
        links[city, 0], links[city, 1], places[row] = rows[row, 1], rows[row, 2], position[city]
        shop.child.is_changed[city] = True
    sort(places)
    previous, city, written = signed(rows[0, 1]), signed(rows[0, 0]), 0
    while written < cities:
        if shop.child.is_changed[city]:
            tour[written], written = city, written + 1
            previous, city = city, signed(links[city, int(links[city, 0] == previous)])
            continue
        place = signed(position[city])
        later = count_below(places, place)
        if links[city, 0] == previous:
            stop = places[later] if later < len(places) else cities
            copy_genes(order[place:stop], tour[written : written + stop - place])
            written, previous = written + stop - place, signed(order[stop - 1])
            city = signed(links[previous, 1])
        else:
            stop = places[later - 1] if later else -1
            for step in range(place - stop):
                tour[np.uint64(written + step)] = order[np.uint64(place - step)]
            written, previous = written + place - stop, signed(order[stop + 1])
            city = signed(links[previous, 0])
    for row in range(len(rows)):
        shop.child.is_changed[rows[row, 0]] = False
