"""Particle swarm optimisation (Kennedy and Eberhart 1995), all particles moving at once.

The velocity is damped by an inertia weight (Shi and Eberhart 1998) or by constriction (Clerc and
Kennedy 2002). The population is the particles' personal bests; the batch is where they are now.
"""

import math
from typing import Literal, Self

import numpy as np

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.compiled import Array, Word, inline, kernel
from evorun.encodings.reals import reals_of, repair_point
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import Population, best_member, is_better, keep_improvements
from evorun.engine.random import fill_uniform, fill_words, halves
from evorun.errors import InputError
from evorun.settings import Count, NonNegative, Positive


class SwarmState(BoxState):
    velocities: Array
    speed_limits: Array
    inertia: float
    cognitive: float
    social: float
    # Neighbours on each side of the ring. 0 if all are neighbours.
    reach: int
    words: Array
    previous: Array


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
            speed_limits=limits,
            inertia=inertia,
            cognitive=cognitive,
            social=social,
            reach=min(self.neighbours, self.population) if self.topology == "ring" else 0,
            words=np.zeros(len(limits), Word),
            previous=task.space.row(),
        )

    @staticmethod
    @kernel
    def ask(state: SwarmState) -> None:
        bests = state.population
        leader = best_member(bests)
        for particle in range(bests.size):
            if state.reach:
                leader = ring_leader(bests, particle, state.reach)
            fill_words(state.rng, state.words)
            fly(state, particle, leader)

    @staticmethod
    @kernel
    def tell(state: SwarmState) -> int:
        keep_improvements(state.batch, state.population)
        return GENERATION_END


@inline
def ring_leader(bests: Population, particle: int, reach: int) -> int:
    leader, size = particle, bests.size
    for other in range(particle - reach, particle + reach + 1):
        other += size if other < 0 else -size if other >= size else 0
        leader = other if is_better(bests, Word(other), bests, Word(leader)) else leader
    return leader


@inline
def fly(state: SwarmState, particle: int, leader: int) -> None:
    """Each of `state.words` holds one gene's two random factors."""
    x, velocity, previous = (
        state.batch.genomes[particle],
        state.velocities[particle],
        state.previous,
    )
    own, led = state.population.genomes[particle], state.population.genomes[leader]
    inertia, cognitive, social = state.inertia, state.cognitive, state.social
    for gene in range(len(x)):
        first, second = halves(state.words[gene])
        pull = cognitive * first * (own[gene] - x[gene]) + social * second * (led[gene] - x[gene])
        limit = state.speed_limits[gene]
        velocity[gene] = min(limit, max(-limit, inertia * velocity[gene] + pull))
    for gene in range(len(x)):
        previous[gene] = x[gene]
        x[gene] += velocity[gene]
    if repair_point(state.box, x, previous):
        # A particle stops at a wall that it hits.
        for gene in range(len(x)):
            velocity[gene] *= x[gene] == previous[gene] + velocity[gene]
