"""Counting the members of each schema, inside the loop."""

import numpy as np

from evorun.compiled import Array, State, Struct, inline, kernel, summing_kernel
from evorun.engine.population import Population, has_failed
from evorun.engine.tables import Table, append, is_logged, room

UNKNOWN = -1


class Tally(Struct):
    generation: int = 0
    schema: int = 0
    count: int = 0
    mean_fitness: float = np.nan
    # The schema's expected share of the parents under raw proportional selection.
    share: float = np.nan
    size: int = 0
    selected: int = UNKNOWN
    next_count: int = UNKNOWN


class Scratch(Struct):
    members: Array
    copies: Array
    next_bits: Array
    parents: Array
    table: Table


class Census(State):
    """A generation's row needs the next one, so its watched bits and fitness are kept till then.

    `watched` lists the bit positions that any schema fixes. Schema k fixes, for each i from
    `starts[k]` up to `starts[k + 1]`, the bit `values[i]` at the position `watched[slots[i]]`.
    """

    population: Population
    scratch: Scratch
    watched: Array
    starts: Array
    slots: Array
    values: Array
    maximize: bool
    all_until: int
    awaiting_blocks: bool
    # The generation kept, or 0 for none. A failed member's fitness is NaN.
    generation: int = 0
    size: int = 0
    # Whether its fitness can serve as shares, and whether some generation's could not.
    proportional: bool = False
    ever_disproportional: bool = False
    bits: Array
    fitness: Array


@inline
def _gather(census: Census, bits: Array) -> None:
    group = census.population
    for slot in range(len(census.watched)):
        position = census.watched[slot]
        for member in range(group.size):
            bits[slot, member] = group.genomes[member, position]


@kernel
def keep_generation(census: Census, generation: int) -> None:
    group = census.population
    _gather(census, census.bits)
    proportional = census.maximize
    for member in range(group.size):
        fitness = -group.costs[member, 0] if census.maximize else group.costs[member, 0]
        census.fitness[member] = np.nan if has_failed(group, member) else fitness
        proportional &= (fitness >= 0.0) & (group.violations[member] == 0.0)
    census.generation, census.size, census.proportional = generation, group.size, proportional
    census.ever_disproportional |= not proportional


@inline
def _mark_members(census: Census, schema: int, bits: Array, members: Array) -> int:
    members.fill(1)
    for fixed in range(census.starts[schema], census.starts[schema + 1]):
        column, value = bits[census.slots[fixed]], census.values[fixed]
        for member in range(len(members)):
            members[member] &= column[member] == value
    count = 0
    for member in range(len(members)):
        count += members[member]
    return count


@inline
def _count_copies(scratch: Scratch) -> bool:
    scratch.copies.fill(0)
    any_parent = False
    for parent in scratch.parents:
        if parent >= 0:
            scratch.copies[parent] += 1
            any_parent = True
    return any_parent


@summing_kernel
def tally_kept(census: Census, has_successor: bool) -> None:
    scratch, fitness = census.scratch, census.fitness[: census.size]
    row, members = scratch.table.row, scratch.members[: census.size]
    bred = has_successor and _count_copies(scratch)
    if has_successor:
        _gather(census, scratch.next_bits)
    everyone = 0.0
    for member in range(len(fitness)):
        everyone += fitness[member]
    row.generation, row.size = census.generation, census.size
    for schema in range(len(census.starts) - 1):
        row.schema, row.count = schema, _mark_members(census, schema, census.bits, members)
        total, valid, selected = 0.0, 0, 0
        for member in range(len(members)):
            counted = (members[member] != 0) & (not np.isnan(fitness[member]))
            total += fitness[member] if counted else 0.0
            valid += counted
            selected += members[member] * scratch.copies[member]
        row.mean_fitness = total / valid
        share = total / everyone if everyone else row.count / census.size
        row.share = share if census.proportional else np.nan
        row.selected = selected if bred else UNKNOWN
        row.next_count = UNKNOWN
        if has_successor:
            successors = scratch.members[: census.population.size]
            row.next_count = _mark_members(census, schema, scratch.next_bits, successors)
        append(scratch.table)


@kernel
def after_generation(census: Census, generation: int) -> bool:
    if census.generation:
        tally_kept(census, True)
        census.generation = 0
    if is_logged(generation, census.all_until):
        keep_generation(census, generation)
    return census.awaiting_blocks or room(census.scratch.table) < len(census.starts)
