"""Random keys (Bean 1994): each item has a real key, and the keys' order is the permutation."""

import numpy as np

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.reals import RealCode, Reals
from evorun.engine.interfaces import Space
from evorun.engine.ordering import rank_keys


@kernel
def _decode(_: Struct, keys: Array, order: Array) -> None:
    rank_keys(keys, order)


class RandomKeys(RealCode):
    """A permutation as the sorting order of a real vector."""

    def genome_space(self, space: Space) -> Reals:
        return super().genome_space(Reals.between(0.0, 1.0, space.length))

    def decoder(self, space: Space) -> Routine:
        return Routine(_decode, Struct())

    def encode(self, space: Space, point: Array) -> Array:
        keys: Array = (np.argsort(point) + 0.5) / space.length
        return keys
