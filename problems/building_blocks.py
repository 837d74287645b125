"""Bit problems made to show where the building-block idea works, and where it fails."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.bits import Bits
from evorun.engine.interfaces import Problem
from evorun.settings import Count, Probability


class _Blocks(Struct):
    # The positions of each block's bits, and what a block is worth for each number of ones.
    positions: Array
    block_values: Array


@kernel
def _sum_blocks(blocks: _Blocks, bits: Array) -> float:
    total = 0.0
    for block in range(len(blocks.positions)):
        ones = 0
        for place in range(blocks.positions.shape[1]):
            ones += bits[blocks.positions[block, place]]
        total += blocks.block_values[ones]
    return total


class _BlockProblem(Problem):
    blocks: Annotated[Count, Field(le=100_000)]
    block_size: Annotated[Count, Field(ge=2, le=100)]
    linkage: Literal["tight", "loose"]

    @property
    def space(self) -> Bits:
        return Bits(self.blocks * self.block_size)

    @property
    def maximize(self) -> bool:
        return True

    @property
    def default_evaluations(self) -> int:
        return 200_000

    def block_values(self) -> Array:
        raise NotImplementedError

    def _positions(self) -> Array:
        """A tight block's bits are adjacent. A loose one's are as far apart as they can be."""
        every = np.arange(self.space.length, dtype=np.uint32)
        layout: Literal["C", "F"] = "C" if self.linkage == "tight" else "F"
        return np.ascontiguousarray(every.reshape(self.blocks, self.block_size, order=layout))

    def score(self) -> Routine:
        return Routine(
            _sum_blocks, _Blocks(positions=self._positions(), block_values=self.block_values())
        )

    @property
    def best_possible(self) -> float:
        return float(self.blocks * self.block_values().max())

    def metrics(self, point: Array) -> dict[str, Any]:
        return {"blocks_solved": int(point[self._positions()].all(axis=1).sum())}


class RoyalRoad(_BlockProblem):
    """R1 of Mitchell, Forrest and Holland (1992): a block counts only when it is all ones."""

    def block_values(self) -> Array:
        return np.append(np.zeros(self.block_size), self.block_size)


class Trap(_BlockProblem):
    """Deb and Goldberg (1993): all ones is best, but every other step leads to all zeros."""

    lure: Annotated[Probability, Field(lt=1)]

    def block_values(self) -> Array:
        return np.append(
            np.linspace(self.lure * self.block_size, 0, self.block_size), self.block_size
        )
