"""Crossover and mutation of register programs (Brameier and Banzhaf 2007)."""

from typing import ClassVar

import numpy as np

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.lists import replace_items
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, uniform
from evorun.gp.genomes.forms import random_function
from evorun.gp.genomes.linear import (
    FUNCTION,
    OPERANDS,
    RESULT,
    WIDTH,
    Machine,
    RegisterPrograms,
    draw_instruction,
    instructions_of,
    make_effective,
    mark_effective,
    random_operand,
)
from evorun.operators.roles import Crossover, Mutation
from evorun.settings import Count, Probability


class _Exchange(Struct):
    homologous: bool
    longest: int
    spare: Array


@kernel
def _cross(exchange: _Exchange, rng: Stream, family: Array) -> None:
    one, other = family[0], family[1]
    reach = min(one[0], other[0])
    at = below(rng, reach if exchange.homologous else one[0])
    count = 1 + below(rng, min(exchange.longest, (reach if exchange.homologous else one[0]) - at))
    start, taken = at, count
    if not exchange.homologous:
        start = below(rng, other[0])
        taken = 1 + below(rng, min(exchange.longest, other[0] - start))
        if max(one[0] - count + taken, other[0] - taken + count) > len(one) // WIDTH:
            count = taken = min(count, taken)
    removed = exchange.spare[: WIDTH * count]
    copy_genes(one[1 + WIDTH * at :], removed)
    replace_items(one, 1, WIDTH, at, count, other[1 + WIDTH * start : 1 + WIDTH * (start + taken)])
    replace_items(other, 1, WIDTH, start, taken, removed)


class Segments(Crossover):
    """Two-point crossover that exchanges any two segments of instructions."""

    longest: Count
    homologous: ClassVar[bool] = False

    def routine(self, space: Space) -> Routine:
        exchange = _Exchange(homologous=self.homologous, longest=self.longest, spare=space.row())
        return Routine(_cross, exchange)


class Homologous(Segments):
    """Two-point crossover at the same positions in both parents."""

    homologous = True


class _Editor(Struct):
    machine: Machine
    spare: Array


@kernel
def _mutate(editor: _Editor, rng: Stream, genome: Array, rate: float) -> None:
    """Insert, delete or change an instruction: one that has an effect, if there is any."""
    if uniform(rng) >= rate:
        return
    machine, code, chance = editor.machine, instructions_of(genome), uniform(rng)
    if chance < 0.3 and genome[0] < len(code):
        at = below(rng, genome[0] + 1)
        draw_instruction(machine, rng, editor.spare)
        replace_items(genome, 1, WIDTH, at, 0, editor.spare)
        make_effective(machine, rng, genome, at)
        return
    mark_effective(machine, genome, 0)
    at = below(rng, genome[0])
    for _ in range(4 * genome[0]):
        if machine.effective[at]:
            break
        at = below(rng, genome[0])
    field = below(rng, OPERANDS + machine.alphabet.arities[code[at, FUNCTION]])
    if chance < 0.45 and genome[0] > 1:
        replace_items(genome, 1, WIDTH, at, 1, editor.spare[:0])
    elif field == FUNCTION:
        code[at, field] = random_function(machine.alphabet, rng)
    elif field == RESULT:
        make_effective(machine, rng, genome, at)
    else:
        code[at, field] = random_operand(machine, rng)


class Instruction(Mutation):
    """Inserts, deletes or changes one effective instruction."""

    rate: Probability

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, RegisterPrograms)
        return Routine(_mutate, _Editor(machine=space.machine(), spare=np.zeros(WIDTH, np.int64)))
