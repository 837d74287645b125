"""Crossovers that cut all parents at the same places and exchange the pieces."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below
from evorun.operators.roles import Crossover
from evorun.settings import GeneCount


class _Cuts(Struct):
    # A cut at k falls after the kth gene.
    cuts: Array
    taken: Array


@inline
def _draw_cuts(data: _Cuts, rng: Stream) -> None:
    """Different inner places in rising order, by Floyd's sampling."""
    cuts, places = data.cuts, len(data.taken) - 1
    for drawn in range(len(cuts)):
        highest = places - len(cuts) + drawn + 1
        cut = 1 + below(rng, highest)
        cut = highest if data.taken[cut] else cut
        data.taken[cut] = True
        at = drawn
        while at > 0 and cuts[at - 1] > cut:
            cuts[at] = cuts[at - 1]
            at -= 1
        cuts[at] = cut
    for cut in cuts:
        data.taken[cut] = False


@inline
def _swap_genes(first: Array, second: Array) -> None:
    for gene in range(len(first)):
        first[gene], second[gene] = second[gene], first[gene]


@kernel
def exchange_pieces(family: Array, cuts: Array) -> None:
    """Child k takes piece j from parent k + j, counting round the family."""
    size = len(family)
    for piece in range(1, len(cuts) + 1):
        start, stop = cuts[piece - 1], cuts[piece] if piece < len(cuts) else family.shape[1]
        turn = piece % size
        if turn == 0:
            continue
        # Three reversals turn the rows, with no row to spare.
        for low, high in ((0, turn - 1), (turn, size - 1), (0, size - 1)):
            while low < high:
                _swap_genes(family[low, start:stop], family[high, start:stop])
                low, high = low + 1, high - 1


@kernel
def _cross(data: _Cuts, rng: Stream, family: Array) -> None:
    _draw_cuts(data, rng)
    exchange_pieces(family, data.cuts)


class _CutPoints(Crossover):
    @property
    def cut_count(self) -> int:
        raise NotImplementedError

    def routine(self, space: Space) -> Routine:
        """A short genome is cut at every place that it has."""
        cuts = np.zeros(min(self.cut_count, space.length - 1), np.int64)
        return Routine(_cross, _Cuts(cuts=cuts, taken=np.zeros(space.length, bool)))


class OnePoint(_CutPoints):
    """One-point crossover (Holland 1975): the parents swap all that follows one cut."""

    @property
    def cut_count(self) -> int:
        return 1

    @property
    def fits_schema_theorem(self) -> bool:
        return True


class NPoint(_CutPoints):
    """N-point crossover (De Jong 1975): the parents swap every second piece."""

    points: Annotated[GeneCount, Field(le=1000)]

    @property
    def cut_count(self) -> int:
        return self.points


class Diagonal(_CutPoints):
    """Diagonal crossover of n parents at n - 1 cuts (Eiben, van Kemenade and Kok 1995)."""

    parents: Annotated[GeneCount, Field(ge=2, le=1000)]

    @property
    def cut_count(self) -> int:
        return self.parents - 1

    @property
    def family_size(self) -> int:
        return self.parents
