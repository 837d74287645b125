"""Finding the genes to mutate without a random draw for each."""

import math

from evorun.compiled import Struct, inline
from evorun.engine.random import Stream, exponential
from evorun.settings import MAX_GENES


class Sites(Struct):
    """The scale of the gaps between mutated genes at the last rate, which seldom changes."""

    rate: float = 0.0
    genes_per_unit: float = math.inf


@inline
def next_site(sites: Sites, rng: Stream, rate: float, start: int) -> int:
    """The first gene hit from `start` on. It may lie past the genome's end.

    The gaps between independent hits are geometric, so one draw finds each.
    """
    if rate != sites.rate:
        sites.rate = rate
        sites.genes_per_unit = 1.0 / abs(math.log1p(-rate))
    gap = exponential(rng) * sites.genes_per_unit
    return start + (int(gap) if gap < MAX_GENES else MAX_GENES)
