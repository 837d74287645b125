"""Edge assembly crossover of one pair of parents (Nagata and Kobayashi 2013).

1. Merge the edges of parents A and B into one graph.
2. Decompose that graph into AB-cycles.
3. Choose some AB-cycles as the E-set, by the single or the block2 strategy.
4. Make the intermediate solution: A, without the E-set's edges of A and with its edges of B.
5. Merge the subtours of the intermediate solution into one tour, the offspring.

Steps 3 to 5 are repeated for each offspring. Unlike in the paper, an intermediate solution is
dropped as soon as it is no shorter than A, since merging subtours hardly ever shortens it.
"""

from evorun.algorithms.tours.ab_cycles import ABCycles, ab_cycles_for, decompose_into_ab_cycles
from evorun.algorithms.tours.e_sets import (
    Block2Search,
    ESet,
    block2_search_for,
    choose_block2_e_set,
    choose_single_e_set,
    e_set_for,
    length_change,
    measure_cycles,
    prepare_block2,
)
from evorun.algorithms.tours.intermediate import (
    IntermediateSolution,
    copy_parent,
    intermediate_solution_for,
    make_intermediate_solution,
    restore_parent,
)
from evorun.algorithms.tours.linked_population import LinkedPopulation
from evorun.algorithms.tours.offspring import BestOffspring, best_offspring_for, keep_if_best
from evorun.algorithms.tours.subtours import merge_subtours
from evorun.compiled import Struct, inline, kernel
from evorun.engine.random import Stream, seeded_stream
from evorun.operators.tours.roads import Distances


class CrossoverBuffers(Struct):
    """One thread's scratch buffers for the crossover."""

    rng: Stream
    cycles: ABCycles
    e_set: ESet
    block2: Block2Search
    solution: IntermediateSolution
    best: BestOffspring
    tolerance: float


def crossover_buffers_for(distances: Distances, cities: int, neighbours: int) -> CrossoverBuffers:
    return CrossoverBuffers(
        rng=seeded_stream(0),
        cycles=ab_cycles_for(cities, distances.directed),
        e_set=e_set_for(cities),
        block2=block2_search_for(cities),
        solution=intermediate_solution_for(distances, cities, neighbours),
        best=best_offspring_for(cities),
        tolerance=distances.tolerance,
    )


@kernel
def edge_assembly_crossover(
    buffers: CrossoverBuffers, tours: LinkedPopulation, a: int, b: int, wanted: int, block2: bool
) -> int:
    """Return the number of offspring. The best one shorter than A is left in `buffers.best`."""
    rng, cycles, e_set, solution = buffers.rng, buffers.cycles, buffers.e_set, buffers.solution
    order, links, position = tours.members.genomes[a], tours.links[a], tours.positions[a]
    buffers.best.gain = buffers.best.score = 0.0
    decompose_into_ab_cycles(cycles, rng, links, tours.links[b], len(links) if block2 else wanted)
    if cycles.count == 0:
        return 0
    copy_parent(solution, links, tours.longer_edges[a])
    measure_cycles(e_set, cycles, tours.roads)
    if block2:
        prepare_block2(buffers.block2, cycles, links, position)
    count = min(wanted, cycles.count)
    for offspring in range(count):
        if block2:
            choose_block2_e_set(e_set, buffers.block2, cycles, rng, offspring)
        else:
            choose_single_e_set(e_set, offspring)
        change = length_change(e_set)
        if change < 0.0:
            make_intermediate_solution(solution, e_set, cycles, links, position)
            change = merge_subtours(solution, order, position, change)
            if change < -buffers.tolerance and not _resembles_b(buffers, tours, a, b, change):
                keep_if_best(buffers.best, solution, tours, a, -change)
            restore_parent(solution, links, tours.longer_edges[a])
    return count


@inline
def _resembles_b(
    buffers: CrossoverBuffers, tours: LinkedPopulation, a: int, b: int, change: float
) -> bool:
    """An offspring as long as B, and at least halfway from A to B, is taken for a copy of B."""
    is_as_long = abs(tours.lengths[a] + change - tours.lengths[b]) <= buffers.tolerance
    return bool(is_as_long and 2 * buffers.solution.changes >= buffers.cycles.difference)
