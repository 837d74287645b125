"""Cauchy mutation (Yao and Liu 1996), whose heavy tails now and then make a long jump."""

from evorun.api import Mutation


class Cauchy(Mutation):
    scale: float = 0.01  # As a share of each variable's range.

    def mutate(self, genome, rate, space, rng):
        steps = self.scale * (space.high - space.low) * rng.standard_cauchy(len(genome))
        return genome + steps * (rng.random(len(genome)) < rate)
