"""An antenna as a tree of drawing instructions (Hornby, Lohn and Linden 2011).

Drawing starts at the top of the feed, heading up. Each constant is a length or an angle.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from evorun.problems.antenna.geometry import DECIMALS, SHORTEST_SEGMENT_SHARE
from evorun.problems.antenna.problem import Antenna
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Encoding, Problem, Space
from evorun.errors import IncompatibleError
from evorun.gp.code import constant_of
from evorun.gp.genomes.tree_grammar import ROOT, Branch
from evorun.gp.genomes.trees import Trees, TreeSettings
from evorun.gp.vocabulary import CONSTANT, Symbol
from evorun.settings import Count

NUMBER, MOVES = 0, 1
FORWARD, ROTATE_X, ROTATE_Y, ROTATE_Z, BRANCH, TIP = range(1, 7)
SYMBOLS = (
    Symbol("constant"),
    *(
        Symbol(name, (NUMBER, MOVES), MOVES)
        for name in ("forward", "rotate_x", "rotate_y", "rotate_z")
    ),
    Symbol("branch", (MOVES, MOVES), MOVES),
    Symbol("tip", (), MOVES),
)
# What a constant of 1 stands for.
WAVELENGTHS, RADIANS = 0.15, math.pi / 3
# A point is the count of wires, and then the two ends of each.
WIRE = 6


class _DecoderBuffers(Struct):
    shortest: float
    unit: float
    # For each branch that waits: its place, and its three axes.
    frames: Array


@kernel
def _advance(frame: Array, length: float, point: Array) -> None:
    count = int(point[0])
    if 1 + WIRE * count < len(point):
        for axis in range(3):
            point[1 + WIRE * count + axis] = frame[0, axis]
            frame[0, axis] += length * frame[3, axis]
            point[4 + WIRE * count + axis] = frame[0, axis]
        point[0] += 1


@kernel
def _decode(buffers: _DecoderBuffers, tree: Array, point: Array) -> None:
    frames, top, at = buffers.frames, 0, ROOT
    point.fill(0.0)
    frames[0].fill(0.0)
    frames[0, 1, 0] = frames[0, 2, 1] = frames[0, 3, 2] = 1.0
    _advance(frames[0], buffers.shortest, point)
    while at <= tree[0]:
        step, frame = tree[at], frames[top]
        if step == FORWARD:
            _advance(frame, buffers.shortest + buffers.unit * abs(constant_of(tree[at + 1])), point)
        elif step < BRANCH:
            one, other = frame[1 + (step - ROTATE_X + 1) % 3], frame[1 + (step - ROTATE_X + 2) % 3]
            cosine, sine = (
                math.cos(RADIANS * constant_of(tree[at + 1])),
                math.sin(RADIANS * constant_of(tree[at + 1])),
            )
            for axis in range(3):
                one[axis], other[axis] = (
                    cosine * one[axis] + sine * other[axis],
                    cosine * other[axis] - sine * one[axis],
                )
        elif step == BRANCH:
            for row, axis in np.ndindex(frame.shape):
                frames[top + 1, row, axis] = frame[row, axis]
        top, at = top + (step == BRANCH) - (step == TIP), at + 1 + (step < BRANCH)


@dataclass(frozen=True, eq=False)
class Wires(Reals):
    """The space of lists of wires, with the lengths by which a tree is decoded."""

    shortest: float = 0.0
    unit: float = 0.0


class BranchedAntenna(Antenna):
    """The antenna problem with a list of wires, which may branch, as its point."""

    max_wires: int

    @property
    def space(self) -> Space:
        reals = Reals.between(-1e9, 1e9, 1 + WIRE * self.max_wires)
        return Wires(
            reals.length,
            reals.box,
            SHORTEST_SEGMENT_SHARE * self.segment,
            WAVELENGTHS * self.wavelength,
        )

    def wires_at(self, point: Array) -> Array:
        return point[1:].reshape(-1, 2, 3)[: max(1, int(point[0]))].round(DECIMALS)


class WireTree(TreeSettings, Encoding):
    """The encoding of a branched antenna as a GP tree."""

    max_wires: Annotated[Count, Field(ge=2, le=100)]

    def model_problem(self, problem: Problem) -> Problem:
        if not isinstance(problem, Antenna) or problem.shape != "bent":
            raise IncompatibleError("encoding=wire_tree needs problem.shape=bent.")
        return BranchedAntenna(**dict(problem), max_wires=self.max_wires)

    def genome_space(self, space: Space) -> Trees:
        steps = [FORWARD, FORWARD, FORWARD, *range(FORWARD, TIP + 1), ROTATE_X, ROTATE_Y]
        return Trees.of(SYMBOLS, [Branch(MOVES, [CONSTANT, *steps])], self)

    def decoder(self, space: Space) -> Routine:
        assert isinstance(space, Wires)
        frames = np.zeros((self.max_size + 1, 4, 3))
        return Routine(
            _decode, _DecoderBuffers(shortest=space.shortest, unit=space.unit, frames=frames)
        )

    def encode(self, space: Space, point: Any) -> Array:
        raise ValueError("a tree cannot start from wires")

    def artifacts(self, space: Space, genome: Array) -> dict[str, str]:
        return {"tree.txt": f"{self.genome_space(space).texts(genome)[0]}\n"}
