"""Genomes with their scores, and the one rule that orders them."""

from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, Word, inline, kernel
from evorun.engine.random import Stream

# An unsigned index spares the test for a negative one.
Row = int | Word


class Population(State):
    """The first `size` rows are in use.

    Costs are objectives turned so that lower is better, a column for each. A violation is 0 for a
    feasible member. A failed member has an infinite violation and infinite costs.
    """

    genomes: Array
    costs: Array
    violations: Array
    size: int = 0

    def _check_number(self, name: str, value: Any) -> None:
        if not 0 <= value <= len(self.genomes):
            raise ValueError(f"size={value} is outside a population of {len(self.genomes)} rows")


@inline
def outranks(violation: float, cost: float, other_violation: float, other_cost: float) -> bool:
    """Valid before failed, feasible before infeasible, then the lower cost."""
    return (violation < other_violation) | ((violation == other_violation) & (cost < other_cost))


@inline
def is_better(group: Population, member: Row, other_group: Population, other: Row) -> bool:
    return outranks(
        group.violations[member],
        group.costs[member, 0],
        other_group.violations[other],
        other_group.costs[other, 0],
    )


@inline
def has_failed(group: Population, member: int) -> bool:
    return bool(group.violations[member] == np.inf)


@inline
def copy_genes(source: Array, target: Array) -> None:
    # A slice assignment would test for overlap and might allocate.
    for gene in range(len(target)):
        target[gene] = source[gene]


@inline
def copy_score(source: Population, member: Row, target: Population, place: Row) -> None:
    target.violations[place] = source.violations[member]
    target.costs[place, 0] = source.costs[member, 0]
    for objective in range(1, source.costs.shape[1]):
        target.costs[place, objective] = source.costs[member, objective]


@inline
def copy_member(source: Population, member: Row, target: Population, place: Row) -> None:
    copy_genes(source.genomes[member], target.genomes[place])
    copy_score(source, member, target, place)


@kernel
def copy_population(source: Population, target: Population) -> None:
    size = target.size = source.size
    copy_genes(source.genomes[:size].reshape(-1), target.genomes[:size].reshape(-1))
    copy_genes(source.costs[:size].reshape(-1), target.costs[:size].reshape(-1))
    copy_genes(source.violations, target.violations[:size])


@kernel
def keep_improvements(batch: Population, group: Population) -> None:
    """Each newcomer meets the member in its own place, and wins a tie so as to cross plateaus."""
    for member in range(batch.size):
        if member >= group.size or not is_better(group, member, batch, member):
            copy_member(batch, member, group, member)
    group.size = batch.size


@kernel
def draw_members(sample: Routine, rng: Stream, group: Population, first: int) -> None:
    """Fill the rows in use, from `first` on, with a space's sampler."""
    for member in range(first, group.size):
        sample(rng, group.genomes[member])


@kernel
def best_member(group: Population) -> int:
    best, violation, cost = 0, group.violations[0], group.costs[0, 0]
    for member in range(1, group.size):
        if outranks(group.violations[member], group.costs[member, 0], violation, cost):
            best, violation, cost = member, group.violations[member], group.costs[member, 0]
    return best


@kernel
def worst_member(group: Population) -> int:
    worst, violation, cost = 0, group.violations[0], group.costs[0, 0]
    for member in range(1, group.size):
        if outranks(violation, cost, group.violations[member], group.costs[member, 0]):
            worst, violation, cost = member, group.violations[member], group.costs[member, 0]
    return worst


@kernel
def count_stagnant(group: Population, record: Population, stagnant: int) -> int:
    """One more stagnant generation, or 0 if the group's best beats the record and so becomes it."""
    best = best_member(group)
    if not is_better(group, best, record, 0):
        return stagnant + 1
    copy_member(group, best, record, 0)
    return 0


@inline
def _comes_first(group: Population, member: int, other: int, worst_first: bool) -> bool:
    if worst_first:
        member, other = other, member
    tied = not is_better(group, other, group, member)
    return is_better(group, member, group, other) | (tied & (member < other))


@kernel
def sift_down(group: Population, heap: Array, size: int, at: int, worst_first: bool) -> None:
    member = heap[at]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and _comes_first(group, heap[child], heap[child + 1], worst_first):
            child += 1
        if not _comes_first(group, member, heap[child], worst_first):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = member


@inline
def make_heap(group: Population, heap: Array, worst_first: bool) -> None:
    """Of the first members, with the one that would be ranked last at the top."""
    for place in range(len(heap)):
        heap[place] = place
    for place in range(len(heap) // 2 - 1, -1, -1):
        sift_down(group, heap, len(heap), place, worst_first)


@kernel
def rank_members(group: Population, ranked: Array, worst_first: bool) -> None:
    """Fill `ranked` with the best members in order (or the worst). Ties go by position.

    A heap of the ones kept so far makes a few elites cost one pass, and a full ranking n log n.
    """
    count = len(ranked)
    make_heap(group, ranked, worst_first)
    for member in range(count, group.size if count else 0):
        # It stands after all those kept, so it loses a tie for best and wins one for worst.
        if is_better(group, member, group, ranked[0]) != worst_first:
            ranked[0] = member
            sift_down(group, ranked, count, 0, worst_first)
    for last in range(count - 1, 0, -1):
        ranked[0], ranked[last] = ranked[last], ranked[0]
        sift_down(group, ranked, last, 0, worst_first)


@kernel
def mismatch_share(_: Struct, genomes: Array, best: Array) -> float:
    total = 0
    for member in range(len(genomes)):
        # Narrow sums fit more bits in a vector.
        unlike = np.uint32(0)
        for position in range(len(best)):
            unlike = np.uint32(unlike + (genomes[member, position] != best[position]))
        total += int(unlike)
    return total / genomes.size
