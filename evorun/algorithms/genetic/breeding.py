"""The state of a genetic algorithm, and the steps that make a batch of offspring."""

import numpy as np

from evorun.compiled import Array, Routine, inline, kernel
from evorun.engine.interfaces import NO_PARENT, AlgorithmState, Task
from evorun.engine.population import (
    Population,
    copy_genes,
    copy_population,
    count_stagnant,
    draw_members,
)
from evorun.engine.random import uniform
from evorun.operators.roles import Crossover, Mutation


class GAState(AlgorithmState):
    """A genetic algorithm's population, offspring and operators."""

    select: Routine
    cross: Routine
    mutate: Routine
    # (rng, children, population): let the children in.
    replace: Routine
    sample: Routine
    family_size: int
    offspring_per_batch: int
    # How many offspring this generation has had.
    born: int = 0
    # For each child: its parent in the population, and its probabilities of variation.
    parents: Array
    crossover_probabilities: Array
    mutation_rates: Array
    restart_after: int
    # The best since the last start, and the generations since it last improved.
    record: Population
    stagnant_generations: int = 0


def breeding_state(
    task: Task,
    size: int,
    select: Routine,
    replace: Routine,
    steady_state: bool = False,
    restart_after: int = 0,
) -> GAState:
    """A steady state breeds one family at a time, and any other a whole generation."""
    crossover: Crossover = task.operators["crossover"]
    mutation: Mutation = task.operators["mutation"]
    rng, batch, parents = task.rng, task.starting_batch(size), np.full(size, NO_PARENT)
    return GAState(
        rng=rng,
        batch=batch,
        population=task.population(size),
        select=select.link(rng, batch, parents),
        cross=crossover.routine(task.space).link(rng, batch.genomes),
        mutate=mutation.routine(task.space).link(rng, task.space.row(), 0.0),
        replace=replace.link(rng, batch, batch),
        sample=task.sampler(),
        family_size=crossover.family_size,
        offspring_per_batch=crossover.family_size if steady_state else size,
        parents=parents,
        crossover_probabilities=np.full(size, crossover.probability),
        mutation_rates=np.full(size, mutation.rate),
        restart_after=restart_after,
        record=task.population(1),
    )


@inline
def choose_parents(state: GAState) -> bool:
    """False if the batch is a starting population instead."""
    batch = state.batch
    if 0 < state.restart_after <= state.stagnant_generations:
        restart(state)
    if state.population.size == 0:
        return False
    batch.size = min(state.offspring_per_batch, state.population.size - state.born)
    state.select(state.rng, state.population, state.parents[: batch.size])
    for parent in state.parents[: batch.size]:
        if not 0 <= parent < state.population.size:
            raise IndexError("the selection chose a parent outside the population")
    return True


@kernel
def make_children(state: GAState) -> None:
    rng, children, count = state.rng, state.batch.genomes, state.batch.size
    for child in range(count):
        copy_genes(state.population.genomes[state.parents[child]], children[child])
    # Parents too few to make up a last family are only mutated.
    for first in range(0, count - state.family_size + 1, state.family_size):
        if uniform(rng) < state.crossover_probabilities[first]:
            state.cross(rng, children[first : first + state.family_size])
    for child in range(count):
        state.mutate(rng, children[child], state.mutation_rates[child])


@inline
def admit_children(state: GAState) -> bool:
    """Whether they complete a generation."""
    if state.population.size == 0:
        copy_population(state.batch, state.population)
    else:
        state.replace(state.rng, state.batch, state.population)
    state.born = (state.born + state.batch.size) % state.population.size
    if state.born == 0 and state.restart_after:
        state.stagnant_generations = count_stagnant(
            state.population, state.record, state.stagnant_generations
        )
    return state.born == 0


@kernel
def restart(state: GAState) -> None:
    state.batch.size = len(state.batch.genomes)
    draw_members(state.sample, state.rng, state.batch, 0)
    state.parents.fill(NO_PARENT)
    state.population.size = state.stagnant_generations = 0
    state.record.violations[0] = np.inf
