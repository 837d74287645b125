"""Segment mutation: with probability `rate`, a short run of genes is drawn afresh.

In a permutation the run is shuffled, which is Syswerda's (1991) scramble mutation.
"""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.permutations import Permutations
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.engine.random import Stream, below, seeded_stream, shuffle, uniform
from evorun.operators.roles import Mutation
from evorun.settings import GeneCount, Probability


class _Segments(Struct):
    length: int
    scramble: bool
    sample: Routine
    fresh: Array


@kernel
def _mutate(data: _Segments, rng: Stream, genome: Array, rate: float) -> None:
    if uniform(rng) < rate:
        # A segment may hang over either end, so that every gene is as likely to be in it.
        stop = 1 + below(rng, len(genome) + data.length - 1)
        start = max(0, stop - data.length)
        if data.scramble:
            shuffle(rng, genome[start:stop])
        else:
            data.sample(rng, data.fresh)
            copy_genes(data.fresh[start:stop], genome[start:stop])


class Segment(Mutation):
    """Redraws `length` adjacent genes, or shuffles them in a permutation."""

    rate: Probability
    length: GeneCount

    def routine(self, space: Space) -> Routine:
        data = _Segments(
            length=self.length,
            scramble=isinstance(space, Permutations),
            sample=space.sampler().link(seeded_stream(0), space.row()),
            fresh=space.row(),
        )
        return Routine(_mutate, data)
