"""Bit-flip mutation (Holland 1975): each bit flips with probability `rate`."""

import numpy as np

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream
from evorun.operators.mutation.sites import Sites, next_site
from evorun.operators.roles import Mutation


@kernel
def _mutate(sites: Sites, rng: Stream, bits: Array, rate: float) -> None:
    site = next_site(sites, rng, rate, 0)
    while site < len(bits):
        bits[site] ^= np.uint8(1)
        site = next_site(sites, rng, rate, site + 1)


class BitFlip(Mutation):
    """Flips each bit independently."""

    @property
    def fits_schema_theorem(self) -> bool:
        return True

    def routine(self, space: Space) -> Routine:
        return Routine(_mutate, Sites())
