"""Register programs (Brameier and Banzhaf 2007).

A genome is its length, and then its instructions. The registers start with the inputs, taken in
turn, and the first registers hold the outputs at the end.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below, uniform
from evorun.gp.code import END, FIRST, finish
from evorun.gp.genomes.forms import Alphabet, Form, emit_leaf, random_function, random_leaf
from evorun.gp.problem import ProgramCode, programs_of
from evorun.gp.vocabulary import Assembler, Vocabulary, emit, emit_output
from evorun.settings import Count

# An instruction's fields. An operand is a leaf, or a register: register r is written -1 - r, which
# no leaf is, since it would be the bits of NaN.
FUNCTION, RESULT, OPERANDS, WIDTH = 0, 1, 2, 5
MAX_REGISTERS = 1000
REGISTER_SHARE = 0.6


class Machine(Struct):
    """The register machine for which linear programs are written."""

    alphabet: Alphabet
    registers: int
    outputs: int
    initial_length: int
    # Scratch: by register, and by instruction.
    needed: Array
    effective: Array


@inline
def instructions_of(genome: Array) -> Array:
    """All that there is room for."""
    return genome[1:].reshape(-1, WIDTH)


@inline
def is_register(operand: int) -> bool:
    return -MAX_REGISTERS <= operand < 0


@inline
def random_operand(machine: Machine, rng: Stream) -> int:
    if uniform(rng) < REGISTER_SHARE:
        return -1 - below(rng, machine.registers)
    return random_leaf(machine.alphabet, rng)


@kernel
def draw_instruction(machine: Machine, rng: Stream, instruction: Array) -> None:
    instruction[FUNCTION] = random_function(machine.alphabet, rng)
    instruction[RESULT] = below(rng, machine.registers)
    for field in range(OPERANDS, WIDTH):
        instruction[field] = random_operand(machine, rng)


@kernel
def mark_effective(machine: Machine, genome: Array, first: int) -> None:
    """From the end back to `first`. `needed` is then the registers whose values there count."""
    code, needed = instructions_of(genome), machine.needed
    for register in range(machine.registers):
        needed[register] = register < machine.outputs
    for at in range(genome[0] - 1, first - 1, -1):
        machine.effective[at] = needed[code[at, RESULT]]
        if machine.effective[at]:
            needed[code[at, RESULT]] = False
            for field in range(OPERANDS, OPERANDS + machine.alphabet.arities[code[at, FUNCTION]]):
                if is_register(code[at, field]):
                    needed[-1 - code[at, field]] = True


@kernel
def make_effective(machine: Machine, rng: Stream, genome: Array, at: int) -> None:
    """Have this instruction write a register that is read later, if there is one."""
    mark_effective(machine, genome, at + 1)
    start = below(rng, machine.registers)
    for step in range(machine.registers):
        if machine.needed[(start + step) % machine.registers]:
            instructions_of(genome)[at, RESULT] = (start + step) % machine.registers
            return


@kernel
def _sample(machine: Machine, rng: Stream, genome: Array) -> None:
    genome.fill(0)
    genome[0] = 1 + below(rng, machine.initial_length)
    for at in range(genome[0] - 1, -1, -1):
        draw_instruction(machine, rng, instructions_of(genome)[at])
        make_effective(machine, rng, genome, at)


class _Lowering(Struct):
    machine: Machine
    assembler: Assembler
    # The node whose value each register holds.
    held: Array
    operands: Array


@kernel
def _lower(lowering: _Lowering, genome: Array, program: Array) -> None:
    machine = lowering.machine
    assembler = lowering.assembler
    held = lowering.held
    operands = lowering.operands
    code, variables = instructions_of(genome), machine.alphabet.variables
    mark_effective(machine, genome, 0)
    program[END] = FIRST
    for register in range(machine.registers):
        if machine.needed[register]:
            held[register] = emit_leaf(assembler, program, variables[register % len(variables)])
    for at in range(genome[0]):
        if machine.effective[at]:
            for which in range(assembler.arities[code[at, FUNCTION]]):
                read = code[at, OPERANDS + which]
                operands[which] = (
                    held[-1 - read] if is_register(read) else emit_leaf(assembler, program, read)
                )
            a, b, c = operands[0], operands[1], operands[2]
            held[code[at, RESULT]] = emit(assembler, program, code[at, FUNCTION], a, b, c)
    for output in range(machine.outputs):
        emit_output(program, held[output], output)
    finish(program, assembler.places)


@dataclass(frozen=True, eq=False)
class RegisterPrograms(Form):
    """The space of instruction sequences in linear GP."""

    registers: int
    initial_length: int

    kind = "linear"

    def machine(self) -> Machine:
        return Machine(
            alphabet=self.alphabet,
            registers=self.registers,
            outputs=self.programs.outputs,
            initial_length=self.initial_length,
            needed=np.zeros(self.registers, bool),
            effective=np.zeros(self.length // WIDTH, bool),
        )

    def sampler(self) -> Routine:
        return Routine(_sample, self.machine())


class LinearCode(ProgramCode):
    """Encodes a program as a sequence of register instructions."""

    max_length: Annotated[Count, Field(le=4000)]
    initial_length: Count
    registers: Annotated[Count, Field(le=MAX_REGISTERS - 100)]

    def most_nodes(self, vocabulary: Vocabulary, outputs: int) -> int:
        return self.registers + outputs + self.max_length * (3 + vocabulary.longest_body)

    def genome_space(self, space: Space) -> RegisterPrograms:
        programs = programs_of(space)
        registers = self.registers + programs.outputs - 1
        initial = min(self.initial_length, self.max_length)
        return RegisterPrograms(1 + WIDTH * self.max_length, programs, registers, initial)

    def decoder(self, space: Space) -> Routine:
        form = self.genome_space(space)
        lowering = _Lowering(
            machine=form.machine(),
            assembler=form.assembler(),
            held=np.zeros(form.registers, np.int64),
            operands=np.zeros(3, np.int64),
        )
        return Routine(_lower, lowering)

    def artifacts(self, space: Space, genome: Array) -> dict[str, str]:
        form = self.genome_space(space)
        machine, variables = form.machine(), form.programs.vocabulary.variables
        mark_effective(machine, genome, 0)
        lines = [
            f"r[{register}] = {form.text_of(variables[register % len(variables)])}"
            for register in np.flatnonzero(machine.needed)
        ]
        code = instructions_of(genome)[: genome[0]][machine.effective[: genome[0]]]
        for function, result, *operands in code.tolist():
            read = [
                f"r[{-1 - each}]" if is_register(each) else form.text_of(each) for each in operands
            ]
            arguments = ", ".join(read[: machine.alphabet.arities[function]])
            lines.append(f"r[{result}] = {form.text_of(function)}({arguments})")
        lines.append(f"return {', '.join(f'r[{output}]' for output in range(machine.outputs))}")
        header = f"# The {len(code)} of {genome[0]} instructions that have an effect."
        return {"listing.txt": "\n".join([header, *lines, ""])}
