"""Treating several particles as one long vector, so that loops over short genomes vectorise."""

import numpy as np

from evorun.compiled import Array, Struct, Word, inline
from evorun.encodings.reals import Box
from evorun.engine.random import halves, split_word

TILE_GENES = 256


class Tile(Struct):
    """Bounds and scratch space for consecutive particles with about TILE_GENES genes in all."""

    particles: int
    box: Box
    speed_limits: Array
    # A row for each particle.
    neighbourhood_bests: Array
    previous_positions: Array


def tile_for(box: Box, speed_limits: Array) -> Tile:
    particles, length = max(1, TILE_GENES // len(box.low)), len(box.low)
    return Tile(
        particles=particles,
        box=Box(
            low=np.tile(box.low, particles),
            high=np.tile(box.high, particles),
            overshoot_share=box.overshoot_share,
            parent_share=box.parent_share,
        ),
        speed_limits=np.tile(speed_limits, particles),
        neighbourhood_bests=np.zeros((particles, length)),
        previous_positions=np.zeros(particles * length),
    )


@inline
def as_vector(rows: Array, first: int, stop: int) -> Array:
    return rows[first:stop].reshape(-1)


@inline
def uniform_pair(seed: Word, gene: int) -> tuple[float, float]:
    """A gene's two uniform draws, from the tile's seed, so that no gene waits for another."""
    return halves(split_word(seed, gene))
