"""The steps of a generation of EAX. Those that take a `thread` do that thread's share."""

import numpy as np

from evorun.algorithms.tours.crossover import (
    CrossoverBuffers,
    crossover_buffers_for,
    edge_assembly_crossover,
)
from evorun.algorithms.tours.linked_population import (
    LinkedPopulation,
    count_all_edges,
    measure_lengths,
    update_frequencies,
    update_links,
)
from evorun.algorithms.tours.offspring import write_tour
from evorun.compiled import Array, Scratch, State, Struct, StructList, Word, kernel
from evorun.compiled.parallel import ThreadPool
from evorun.engine.interfaces import Task
from evorun.engine.population import Population, copy_genes, copy_score
from evorun.engine.random import Stream, reseed, seeded_stream
from evorun.operators.tours.building import TourBuilder, build_tour, builder_for, heuristic_weights
from evorun.operators.tours.local_search import Descent, improve
from evorun.operators.tours.roads import City, distances_of

# An initial tour takes an edge in proportion to 1 / length to this power.
INITIAL_DISTANCE_EXPONENT = 2.0


class Parameters(Struct):
    """What stays the same throughout a run of EAX."""

    offspring_per_pair: int
    neighbours: int
    restarts: int
    # A change in length below this may be rounding.
    tolerance: float


class Initialiser(Struct):
    """One thread's scratch buffers for making initial tours."""

    rng: Stream
    builder: TourBuilder
    edge_weights: Array
    descent: Descent


class Generation(State):
    """What the threads share while they make a batch of tours and put it into the population."""

    parameters: Parameters
    tours: LinkedPopulation
    batch: Population
    thread_pool: ThreadPool
    # One for each thread.
    initialisers: StructList[Initialiser]
    buffers: StructList[CrossoverBuffers]
    # Whether the batch is an initial population, and how many of its first rows are the user's.
    is_initial: bool = True
    given: int
    seed: Scratch[Word] = Word(0)
    uses_block2: Scratch[bool] = False
    mating_order: Scratch[Array]
    # For each member as parent A: its number of offspring, and how much shorter the best one is.
    offspring_counts: Scratch[Array]
    gains: Array
    # For each row of the batch: the member that it replaces, and the links that this changes.
    replaced: Array
    old_links: Scratch[Array]
    old_link_counts: Scratch[Array]


def _initialisers_for(task: Task, threads: int) -> StructList[Initialiser]:
    descents = [task.operators["local_search"].descent(task) for _ in range(threads)]
    edge_weights = heuristic_weights(descents[0].near, INITIAL_DISTANCE_EXPONENT)
    return StructList(
        Initialiser(
            rng=seeded_stream(0),
            builder=builder_for(distances_of(task), descent.near.cities),
            edge_weights=edge_weights,
            descent=descent,
        )
        for descent in descents
    )


def generation_for(
    task: Task, parameters: Parameters, tours: LinkedPopulation, threads: int
) -> Generation:
    size, cities = tours.positions.shape
    return Generation(
        parameters=parameters,
        tours=tours,
        batch=task.starting_batch(size),
        thread_pool=task.thread_pool,
        initialisers=_initialisers_for(task, threads),
        buffers=StructList(
            crossover_buffers_for(distances_of(task), cities, parameters.neighbours)
            for _ in range(threads)
        ),
        given=len(task.initial),
        mating_order=np.zeros(size, np.int64),
        offspring_counts=np.zeros(size, np.int64),
        gains=np.zeros(size),
        replaced=np.zeros(size, np.int64),
        old_links=np.zeros((size, cities, 3), City),
        old_link_counts=np.zeros(size, np.int64),
    )


@kernel
def make_initial_tours(generation: Generation, thread: int) -> None:
    """Random tours that favour short edges, each taken to a local optimum."""
    initialiser, batch = generation.initialisers[thread], generation.batch
    for member in range(thread, batch.size, generation.thread_pool.threads):
        generation.replaced[member] = member
        if member >= generation.given:
            tour = batch.genomes[member]
            reseed(initialiser.rng, generation.seed, member)
            build_tour(initialiser.builder, initialiser.rng, initialiser.edge_weights, 0.0, tour)
            improve(initialiser.descent, tour)


@kernel
def make_offspring(generation: Generation, thread: int) -> None:
    """The best offspring of parent A goes to the batch's row of the same number."""
    tours, order, buffers = generation.tours, generation.mating_order, generation.buffers[thread]
    wanted, threads = generation.parameters.offspring_per_pair, generation.thread_pool.threads
    # One pair's B is the next one's A, and so is still in the cache.
    for pair in range(thread * len(order) // threads, (thread + 1) * len(order) // threads):
        a, b = order[pair - 1], order[pair]
        reseed(buffers.rng, generation.seed, pair)
        generation.offspring_counts[a] = edge_assembly_crossover(
            buffers, tours, a, b, wanted, generation.uses_block2
        )
        generation.gains[a] = buffers.best.gain
        if buffers.best.gain:
            write_tour(buffers.best, buffers.solution, tours, a, generation.batch.genomes[a])


@kernel
def gather_offspring(generation: Generation) -> None:
    """Fill the batch's gaps with its last rows. With no offspring, it holds an old member."""
    batch, gains, replaced = generation.batch, generation.gains, generation.replaced
    batch.size, last = 0, len(gains)
    for gain in gains:
        batch.size += gain > 0.0
    for row in range(batch.size):
        replaced[row] = row
        if not gains[row]:
            last -= 1
            while not gains[last]:
                last -= 1
            replaced[row] = last
            copy_genes(batch.genomes[last], batch.genomes[row])
    if batch.size == 0:
        batch.size, replaced[0] = 1, 0
        copy_genes(generation.tours.members.genomes[0], batch.genomes[0])


@kernel
def link_batch(generation: Generation, thread: int) -> None:
    """Copy the batch's tours over the members that they replace."""
    tours, batch = generation.tours, generation.batch
    for row in range(thread, batch.size, generation.thread_pool.threads):
        member = generation.replaced[row]
        copy_genes(batch.genomes[row], tours.members.genomes[member])
        generation.old_link_counts[row] = update_links(
            tours, member, generation.is_initial, generation.old_links[row]
        )


@kernel
def record_initial_tours(generation: Generation) -> None:
    """After `link_batch`, take the scores, and find the lengths and the edge frequencies."""
    tours, batch = generation.tours, generation.batch
    for row in range(batch.size):
        copy_score(batch, row, tours.members, row)
    tours.members.size, generation.is_initial, generation.given = batch.size, False, 0
    measure_lengths(tours)
    count_all_edges(tours)


@kernel
def record_offspring(generation: Generation) -> None:
    """After `link_batch`, take the scores, and update the lengths and the edge frequencies."""
    tours, batch = generation.tours, generation.batch
    for row in range(batch.size):
        member, count = generation.replaced[row], generation.old_link_counts[row]
        copy_score(batch, row, tours.members, member)
        tours.lengths[member] -= generation.gains[member]
        update_frequencies(tours, member, generation.old_links[row, :count])
