"""Fogel's five mutations of a machine: an output, a transition, the start, a state more or less."""

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, uniform
from evorun.operators.roles import Mutation
from evorun.rules.machines import (
    NEXT,
    START,
    STATES,
    WRITTEN,
    Machines,
    Symbols,
    draw_state,
    table_of,
)
from evorun.settings import Probability

OUTPUT, TRANSITION, FIRST, ADD, DELETE = range(5)
CHANGES = (OUTPUT, OUTPUT, TRANSITION, TRANSITION, TRANSITION, FIRST, ADD, ADD, DELETE)
ANOTHER_CHANGE = 0.5


@kernel
def delete_state(rng: Stream, genome: Array, table: Array, state: int) -> None:
    """The last takes its number, and what led to it leads to a random one."""
    last = genome[STATES] = genome[STATES] - 1
    copy_genes(table[last].reshape(-1), table[state].reshape(-1))
    table[last].fill(0)
    for row in table[:last]:
        for entry in row:
            entry[NEXT] = (
                below(rng, last)
                if entry[NEXT] == state
                else state
                if entry[NEXT] == last
                else entry[NEXT]
            )
    genome[START] = (
        below(rng, last)
        if genome[START] == state
        else state
        if genome[START] == last
        else genome[START]
    )


@kernel
def _mutate(symbols: Symbols, rng: Stream, genome: Array, rate: float) -> None:
    table = table_of(genome, symbols.count)
    while uniform(rng) < rate:
        states, change, rate = genome[STATES], CHANGES[below(rng, len(CHANGES))], ANOTHER_CHANGE
        entry = table[below(rng, states), below(rng, symbols.count)]
        if change == OUTPUT:
            entry[WRITTEN] = below(rng, symbols.count)
        elif change == FIRST:
            genome[START] = below(rng, states)
        elif change == ADD and states < len(table):
            # As a copy of the state that it stands in for, it changes no behaviour at first.
            copy_genes(table[entry[NEXT]].reshape(-1), table[states].reshape(-1))
            entry[NEXT], genome[STATES] = states, states + 1
            if uniform(rng) < 0.5:
                draw_state(rng, table[states], states + 1)
        elif change == DELETE and states > 1:
            delete_state(rng, genome, table, below(rng, states))
        else:
            entry[NEXT] = below(rng, states)


class MachineEdit(Mutation):
    """Changes an output, a transition or the start state, or adds or deletes a state."""

    rate: Probability

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, Machines)
        return Routine(_mutate, Symbols(count=space.symbols))
