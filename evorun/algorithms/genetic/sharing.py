"""Fitness sharing (Goldberg and Richardson 1987): near neighbours divide their fitness."""

import dataclasses

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population
from evorun.engine.random import Stream
from evorun.operators.roles import Selection
from evorun.operators.selection.proportional import (
    FitnessScaling,
    fitness_scaling,
    selection_probabilities,
)


class _Niches(Struct):
    radius: float
    distance: Routine
    scaling: FitnessScaling
    counts: Array
    # The members as selection sees them, with shared fitness for their own.
    shared: Population


class _Sharing(State):
    niches: _Niches
    select: Routine


@kernel
def share_fitness(niches: _Niches, group: Population) -> None:
    counts, genomes = niches.counts, group.genomes
    counts.fill(1.0)
    for member in range(group.size):
        for other in range(member):
            distance = niches.distance(genomes[other : other + 1], genomes[member])
            overlap = max(0.0, 1.0 - distance / niches.radius)
            counts[member] += overlap
            counts[other] += overlap
    probabilities = selection_probabilities(niches.scaling, group)
    for member in range(group.size):
        niches.shared.costs[member, 0] = -probabilities[member] / counts[member]
        niches.shared.violations[member] = group.violations[member]
    niches.shared.size = group.size


@kernel
def _select(sharing: _Sharing, rng: Stream, group: Population, chosen: Array) -> None:
    share_fitness(sharing.niches, group)
    sharing.select(rng, sharing.niches.shared, chosen)


def with_sharing(selection: Selection, task: Task, population: int, radius: float) -> Routine:
    shared = task.population(population)
    niches = _Niches(
        radius=radius,
        distance=task.space.diversity().link(shared.genomes, task.space.row()),
        scaling=fitness_scaling(task, population),
        counts=np.zeros(population),
        shared=shared,
    )
    select = selection.routine(dataclasses.replace(task, maximize=True), population)
    select = select.link(task.rng, shared, np.zeros(0, np.int64))
    return Routine(_select, _Sharing(niches=niches, select=select))
