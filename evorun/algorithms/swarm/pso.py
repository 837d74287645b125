"""Particle swarm optimisation (Kennedy and Eberhart 1995), all particles moving at once.

The velocity is damped by an inertia weight (Shi and Eberhart 1998) or by constriction (Clerc and
Kennedy 2002).
"""

import math
from typing import Literal, Self

import numpy as np

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.algorithms.swarm.tiling import Tile, as_vector, tile_for, uniform_pair
from evorun.compiled import Array, Word, inline, kernel
from evorun.encodings.reals import reals_of, repair_point
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import (
    Population,
    best_member,
    copy_genes,
    keep_improvements,
    outranks,
)
from evorun.engine.random import fill_uniform, next_word
from evorun.errors import InputError
from evorun.settings import Count, NonNegative, Positive


class SwarmState(BoxState):
    """The batch holds the positions x, and the population the personal bests p."""

    velocities: Array
    # w, c1 and c2. Constriction is folded into all three.
    inertia: float
    cognitive: float
    social: float
    # Neighbours on each side of the ring. 0 if all are neighbours.
    neighbours: int
    tile: Tile


class ParticleSwarm(PopulationMethod):
    """Particle swarm optimisation with a global or a ring topology."""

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
        """w, c1 and c2 of the velocity update. Constriction gives χ, χ c1 and χ c2."""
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
        base, draws = self.box_state(task), np.zeros((self.population, len(limits)))
        fill_uniform(task.rng, draws.reshape(-1))
        inertia, cognitive, social = self.coefficients()
        return SwarmState.extending(
            base,
            velocities=(2 * draws - 1) * limits,
            inertia=inertia,
            cognitive=cognitive,
            social=social,
            neighbours=min(self.neighbours, self.population) if self.topology == "ring" else 0,
            tile=tile_for(base.box, limits),
        )

    @staticmethod
    @kernel
    def ask(state: SwarmState) -> None:
        size, global_best = state.population.size, best_member(state.population)
        for first in range(0, size, state.tile.particles):
            stop = min(size, first + state.tile.particles)
            find_neighbourhood_bests(state, first, stop, global_best)
            move_particles(state, first, stop, next_word(state.rng))

    @staticmethod
    @kernel
    def tell(state: SwarmState) -> int:
        """Each position becomes its particle's personal best, unless it is worse."""
        keep_improvements(state.batch, state.population)
        return GENERATION_END


@inline
def find_neighbourhood_bests(state: SwarmState, first: int, stop: int, global_best: int) -> None:
    """For each of these particles g, the best of the personal bests in its neighbourhood."""
    bests, g, best = state.population, state.tile.neighbourhood_bests, global_best
    for particle in range(first, stop):
        if state.neighbours:
            best = best_in_ring(bests, particle, state.neighbours)
        copy_genes(bests.genomes[Word(best)], g[Word(particle - first)])


@inline
def best_in_ring(bests: Population, particle: int, neighbours: int) -> int:
    best, size = particle, bests.size
    violation, cost = bests.violations[Word(particle)], bests.costs[Word(particle), 0]
    for other in range(particle - neighbours, particle + neighbours + 1):
        other += size * ((other < 0) - (other >= size))
        other_violation, other_cost = bests.violations[Word(other)], bests.costs[Word(other), 0]
        wins = outranks(other_violation, other_cost, violation, cost)
        best = other if wins else best
        violation, cost = min(violation, other_violation), other_cost if wins else cost
    return best


@kernel
def move_particles(state: SwarmState, first: int, stop: int, seed: Word) -> None:
    x = as_vector(state.batch.genomes, first, stop)
    v = as_vector(state.velocities, first, stop)
    p = as_vector(state.population.genomes, first, stop)
    g = as_vector(state.tile.neighbourhood_bests, 0, stop - first)
    update_velocities(state, v, x, p, g, seed)
    update_positions(state.tile, x, v)


@inline
def update_velocities(
    state: SwarmState, v: Array, x: Array, p: Array, g: Array, seed: Word
) -> None:
    """v ← w v + c1 r1 (p - x) + c2 r2 (g - x), clamped to ± v_max."""
    w, c1, c2, v_max = state.inertia, state.cognitive, state.social, state.tile.speed_limits
    for gene in range(len(x)):
        r1, r2 = uniform_pair(seed, gene)
        acceleration = c1 * r1 * (p[gene] - x[gene]) + c2 * r2 * (g[gene] - x[gene])
        v[gene] = min(v_max[gene], max(-v_max[gene], w * v[gene] + acceleration))


@inline
def update_positions(tile: Tile, x: Array, v: Array) -> None:
    """x ← x + v. A gene that leaves the box is repaired, and its velocity becomes 0."""
    previous = tile.previous_positions
    for gene in range(len(x)):
        previous[gene] = x[gene]
        x[gene] += v[gene]
    if repair_point(tile.box, x, previous):
        for gene in range(len(x)):
            v[gene] *= x[gene] == previous[gene] + v[gene]
