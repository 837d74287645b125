"""Counting the members of each schema, inside the loop."""

import numpy as np

from evorun.compiled import Array, Scratch, State, Struct, inline, kernel, summing_kernel
from evorun.engine.population import Population, has_failed
from evorun.engine.tables import Table, append, is_logged, room

UNKNOWN = -1


class SchemaRow(Struct):
    """The counts of one schema in one generation."""

    generation: int = 0
    schema: int = 0
    count: int = 0
    mean_fitness: float = np.nan
    # The schema's expected share of the parents under raw proportional selection.
    share: float = np.nan
    size: int = 0
    selected: int = UNKNOWN
    next_count: int = UNKNOWN


class CountingBuffers(Struct):
    """Working arrays for counting one generation, and the rows that wait to be written."""

    members: Array
    copies: Array
    next_bits: Array
    parents: Array
    table: Table


class SchemaCounter(State):
    """The schemata that a run follows, and the generation that waits to be counted.

    A generation's rows need the next one, so its watched bits and fitness are kept until then.

    `watched` lists the bit positions that any schema fixes. Schema k fixes, for each i from
    `starts[k]` up to `starts[k + 1]`, the bit `values[i]` at the position `watched[slots[i]]`.
    """

    population: Population
    buffers: Scratch[CountingBuffers]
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
def _gather(counter: SchemaCounter, bits: Array) -> None:
    group = counter.population
    for slot in range(len(counter.watched)):
        position = counter.watched[slot]
        for member in range(group.size):
            bits[slot, member] = group.genomes[member, position]


@kernel
def keep_generation(counter: SchemaCounter, generation: int) -> None:
    group = counter.population
    _gather(counter, counter.bits)
    proportional = counter.maximize
    for member in range(group.size):
        fitness = -group.costs[member, 0] if counter.maximize else group.costs[member, 0]
        counter.fitness[member] = np.nan if has_failed(group, member) else fitness
        proportional &= (fitness >= 0.0) & (group.violations[member] == 0.0)
    counter.generation, counter.size, counter.proportional = generation, group.size, proportional
    counter.ever_disproportional |= not proportional


@inline
def _mark_members(counter: SchemaCounter, schema: int, bits: Array, members: Array) -> int:
    members.fill(1)
    for fixed in range(counter.starts[schema], counter.starts[schema + 1]):
        column, value = bits[counter.slots[fixed]], counter.values[fixed]
        for member in range(len(members)):
            members[member] &= column[member] == value
    count = 0
    for member in range(len(members)):
        count += members[member]
    return count


@inline
def _count_copies(buffers: CountingBuffers) -> bool:
    buffers.copies.fill(0)
    any_parent = False
    for parent in buffers.parents:
        if parent >= 0:
            buffers.copies[parent] += 1
            any_parent = True
    return any_parent


@summing_kernel
def count_kept_generation(counter: SchemaCounter, has_successor: bool) -> None:
    buffers, fitness = counter.buffers, counter.fitness[: counter.size]
    row, members = buffers.table.row, buffers.members[: counter.size]
    bred = has_successor and _count_copies(buffers)
    if has_successor:
        _gather(counter, buffers.next_bits)
    everyone = 0.0
    for member in range(len(fitness)):
        everyone += fitness[member]
    row.generation, row.size = counter.generation, counter.size
    for schema in range(len(counter.starts) - 1):
        row.schema, row.count = schema, _mark_members(counter, schema, counter.bits, members)
        total, valid, selected = 0.0, 0, 0
        for member in range(len(members)):
            counted = (members[member] != 0) & (not np.isnan(fitness[member]))
            total += fitness[member] if counted else 0.0
            valid += counted
            selected += members[member] * buffers.copies[member]
        row.mean_fitness = total / valid
        share = total / everyone if everyone else row.count / counter.size
        row.share = share if counter.proportional else np.nan
        row.selected = selected if bred else UNKNOWN
        row.next_count = UNKNOWN
        if has_successor:
            successors = buffers.members[: counter.population.size]
            row.next_count = _mark_members(counter, schema, buffers.next_bits, successors)
        append(buffers.table)


@kernel
def after_generation(counter: SchemaCounter, generation: int) -> bool:
    if counter.generation:
        count_kept_generation(counter, True)
        counter.generation = 0
    if is_logged(generation, counter.all_until):
        keep_generation(counter, generation)
    return counter.awaiting_blocks or room(counter.buffers.table) < len(counter.starts)
