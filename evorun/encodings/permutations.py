"""Orderings of n items: 0 to n - 1 inside, and 1 to n wherever a user sees them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, fill_random_order


@inline
def reverse_segment(order: Array, first: int, last: int) -> None:
    while first < last:
        order[first], order[last] = order[last], order[first]
        first, last = first + 1, last - 1


@kernel
def _sample(_: Struct, rng: Stream, order: Array) -> None:
    fill_random_order(rng, order)


class _Links(Struct):
    successors: Array


@kernel
def _diversity(links: _Links, genomes: Array, best: Array) -> float:
    """The share of neighbouring pairs that are not neighbours in the best member."""
    successors = links.successors
    for place in range(len(best)):
        successors[best[place - 1]] = best[place]
    shared = 0
    for member in range(len(genomes)):
        order = genomes[member]
        previous = np.uint32(order[-1])
        for place in range(len(order)):
            item = np.uint32(order[place])
            shared += (successors[previous] == item) | (successors[item] == previous)
            previous = item
    return 1.0 - shared / genomes.size


class _Seen(Struct):
    items: Array


@kernel
def _require_permutations(seen: _Seen, genomes: Array) -> None:
    for order in genomes:
        seen.items.fill(False)
        for item in order:
            if not 0 <= item < len(order) or seen.items[item]:
                raise ValueError("a plug-in made an order that lacks one of the items 0 to n - 1")
            seen.items[item] = True


class Permutations(Space):
    """The orders of n items."""

    kind = "permutation"
    dtype = np.int32

    def sampler(self) -> Routine:
        return Routine(_sample, Struct())

    def repair(self) -> Routine:
        return Routine(_require_permutations, _Seen(items=np.zeros(self.length, bool)))

    def diversity(self) -> Routine:
        return Routine(_diversity, _Links(successors=self.row()))

    def from_values(self, values: Sequence[float]) -> Array:
        if missing := set(range(1, self.length + 1)).difference(values):
            raise ValueError(
                f"it must hold each number from 1 to {self.length} once, but lacks {min(missing)}"
            )
        return np.array(values, self.dtype) - 1

    def to_values(self, row: Array) -> list[Any]:
        return super().to_values(row + 1)
