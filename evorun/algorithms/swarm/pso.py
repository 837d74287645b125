"""Particle swarm optimisation (Kennedy and Eberhart 1995), all particles moving at once.

The velocity is damped by an inertia weight (Shi and Eberhart 1998) or by constriction (Clerc and
Kennedy 2002). The population is the particles' personal bests; the batch is where they are now.
"""

import math
from typing import Literal, Self

import numpy as np

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.compiled import Array, Struct, Word, inline, kernel
from evorun.encodings.reals import Box, reals_of, repair_point
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import (
    Population,
    best_member,
    copy_genes,
    keep_improvements,
    outranks,
)
from evorun.engine.random import fill_uniform, halves, next_word, split_word
from evorun.errors import InputError
from evorun.settings import Count, NonNegative, Positive

# Particles fly in flocks of about this many genes, each flock as one long vector.
FLOCK_GENES = 256


class Flock(Struct):
    box: Box
    speed_limits: Array
    leaders: Array
    previous: Array


class SwarmState(BoxState):
    velocities: Array
    inertia: float
    cognitive: float
    social: float
    # Neighbours on each side of the ring. 0 if all are neighbours.
    reach: int
    flock: Flock


class ParticleSwarm(PopulationMethod):
    variant: Literal["constriction", "inertia"]
    inertia: NonNegative
    cognitive: NonNegative | None
    social: NonNegative | None
    topology: Literal["global", "ring"]
    neighbours: Count
    max_speed: Positive

    def fitted_to(self, space: Space) -> Self:
        pull = 2.05 if self.variant == "constriction" else 1.49618
        fitted = self.with_defaults(cognitive=pull, social=pull)
        fitted.coefficients()
        return fitted

    def coefficients(self) -> tuple[float, float, float]:
        """Of the old velocity, of the pull to the own best, and of that to the neighbours'."""
        cognitive, social = self.cognitive or 0.0, self.social or 0.0
        if self.variant == "inertia":
            return self.inertia, cognitive, social
        if (phi := cognitive + social) <= 4:
            raise InputError(
                "Constriction needs algorithm.cognitive + algorithm.social above 4. "
                "Raise them, or choose algorithm.variant=inertia."
            )
        chi = 2 / (phi - 2 + math.sqrt(phi * phi - 4 * phi))
        return chi, chi * cognitive, chi * social

    def init(self, task: Task) -> SwarmState:
        limits = self.max_speed * reals_of(task.space).ranges
        fields, draws = self.box_fields(task), np.zeros((self.population, len(limits)))
        fill_uniform(task.rng, draws.reshape(-1))
        inertia, cognitive, social = self.coefficients()
        return SwarmState(
            **fields,
            velocities=(2 * draws - 1) * limits,
            inertia=inertia,
            cognitive=cognitive,
            social=social,
            reach=min(self.neighbours, self.population) if self.topology == "ring" else 0,
            flock=_flock_for(fields["box"], limits),
        )

    @staticmethod
    @kernel
    def ask(state: SwarmState) -> None:
        bests = state.population
        leader = best_member(bests)
        flock = state.flock
        for first in range(0, bests.size, len(flock.leaders)):
            stop = min(bests.size, first + len(flock.leaders))
            for particle in range(first, stop):
                if state.reach:
                    leader = ring_leader(bests, particle, state.reach)
                copy_genes(bests.genomes[Word(leader)], flock.leaders[Word(particle - first)])
            fly(state, first, stop, next_word(state.rng))

    @staticmethod
    @kernel
    def tell(state: SwarmState) -> int:
        keep_improvements(state.batch, state.population)
        return GENERATION_END


def _flock_for(box: Box, speed_limits: Array) -> Flock:
    size, length = max(1, FLOCK_GENES // len(box.low)), len(box.low)
    return Flock(
        box=Box(
            low=np.tile(box.low, size),
            high=np.tile(box.high, size),
            overshoot_share=box.overshoot_share,
            parent_share=box.parent_share,
        ),
        speed_limits=np.tile(speed_limits, size),
        leaders=np.zeros((size, length)),
        previous=np.zeros(size * length),
    )


@inline
def ring_leader(bests: Population, particle: int, reach: int) -> int:
    leader, size = particle, bests.size
    violation, cost = bests.violations[Word(particle)], bests.costs[Word(particle), 0]
    for other in range(particle - reach, particle + reach + 1):
        other += size * ((other < 0) - (other >= size))
        rival = bests.violations[Word(other)], bests.costs[Word(other), 0]
        wins = outranks(rival[0], rival[1], violation, cost)
        leader = other if wins else leader
        violation, cost = min(violation, rival[0]), rival[1] if wins else cost
    return leader


@kernel
def fly(state: SwarmState, first: int, stop: int, seed: Word) -> None:
    flock, previous = state.flock, state.flock.previous
    x, velocity = (
        state.batch.genomes[first:stop].reshape(-1),
        state.velocities[first:stop].reshape(-1),
    )
    own, led = state.population.genomes[first:stop].reshape(-1), flock.leaders.reshape(-1)
    inertia, cognitive, social = state.inertia, state.cognitive, state.social
    for gene in range(len(x)):
        to_own, to_led = halves(split_word(seed, gene))
        pull = cognitive * to_own * (own[gene] - x[gene]) + social * to_led * (led[gene] - x[gene])
        limit = flock.speed_limits[gene]
        velocity[gene] = min(limit, max(-limit, inertia * velocity[gene] + pull))
    for gene in range(len(x)):
        previous[gene] = x[gene]
        x[gene] += velocity[gene]
    if repair_point(flock.box, x, previous):
        # A particle stops at a wall that it hits.
        for gene in range(len(x)):
            velocity[gene] *= x[gene] == previous[gene] + velocity[gene]
