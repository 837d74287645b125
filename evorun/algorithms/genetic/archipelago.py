"""What happens between islands when a generation ends: migration, regrouping and extinction."""

import numpy as np

from evorun.compiled import Array, Routine, Scratch, State, StructList, kernel
from evorun.engine.population import (
    Population,
    best_member,
    copy_member,
    count_stagnant,
    draw_members,
    rank_members,
)
from evorun.engine.random import Stream, fill_random_order
from evorun.engine.snapshot import Memory, recall


class Island(State):
    """One population, with the method that evolves it."""

    rng: Stream
    batch: Population
    population: Population
    ask: Routine
    tell: Routine
    # The method's state before its first generation. Empty if islands never die.
    initial_state: StructList[Memory]
    record: Population
    stagnant_generations: int = 0
    # Whether it has ended this generation, while others have not.
    waiting: bool = False
    first_in_batch: int = 0
    first_in_merged: int = 0


class IslandsLog(State):
    """The log row: how often each event between islands has happened."""

    migrations: int = 0
    regroupings: int = 0
    extinctions: int = 0


class Archipelago(State):
    """All the islands, with their migration topology and schedule."""

    rng: Stream
    batch: Population
    # A copy of all the islands' members, from which they all receive at the same moment.
    merged: Population
    islands: StructList[Island]
    sample: Routine
    # For each island, the islands that send to it, and the members that it sends.
    sources: Array
    emigrants: Scratch[Array]
    displaced: Scratch[Array]
    order: Scratch[Array]
    migrate_every: int
    regroup_every: int
    extinct_after: int
    generation: int = 0
    log: IslandsLog


@kernel
def assign_rows(archipelago: Archipelago) -> None:
    """Give each island its rows in `merged`."""
    merged = archipelago.merged
    merged.size = 0
    for number in range(len(archipelago.islands)):
        island = archipelago.islands[number]
        island.waiting, island.first_in_merged = False, merged.size
        merged.size += island.population.size


@kernel
def copy_members(archipelago: Archipelago, number: int) -> None:
    island = archipelago.islands[number]
    for member in range(island.population.size):
        copy_member(island.population, member, archipelago.merged, island.first_in_merged + member)


@kernel
def gather(archipelago: Archipelago) -> None:
    assign_rows(archipelago)
    for number in range(len(archipelago.islands)):
        copy_members(archipelago, number)


@kernel
def _migrate(archipelago: Archipelago) -> None:
    """Copies of each island's best replace its neighbours' worst."""
    islands, displaced = archipelago.islands, archipelago.displaced
    for number in range(len(islands)):
        rank_members(islands[number].population, archipelago.emigrants[number], False)
    for number in range(len(islands)):
        residents, arrived = islands[number].population, 0
        rank_members(residents, displaced, True)
        for source in archipelago.sources[number]:
            for emigrant in archipelago.emigrants[source]:
                member = islands[source].first_in_merged + emigrant
                copy_member(archipelago.merged, member, residents, displaced[arrived])
                arrived += 1
    archipelago.log.migrations += 1


@kernel
def _regroup(archipelago: Archipelago) -> None:
    """All members are redistributed over the islands at random."""
    order = archipelago.order[: archipelago.merged.size]
    fill_random_order(archipelago.rng, order)
    for number in range(len(archipelago.islands)):
        island = archipelago.islands[number]
        for place in range(island.population.size):
            member = order[island.first_in_merged + place]
            copy_member(archipelago.merged, member, island.population, place)
    archipelago.log.regroupings += 1


@kernel
def _restart_stagnant(archipelago: Archipelago) -> None:
    """An island that has stopped gaining starts again at random, unless it holds the best."""
    best = best_member(archipelago.merged)
    for number in range(len(archipelago.islands)):
        island = archipelago.islands[number]
        island.stagnant_generations = count_stagnant(
            island.population, island.record, island.stagnant_generations
        )
        holds_best = 0 <= best - island.first_in_merged < island.population.size
        if island.stagnant_generations >= archipelago.extinct_after and not holds_best:
            recall(island.initial_state)
            draw_members(archipelago.sample, island.rng, island.batch, 0)
            island.record.violations[0], island.stagnant_generations = np.inf, 0
            archipelago.log.extinctions += 1


@kernel
def end_generation(archipelago: Archipelago) -> None:
    """`merged` must be up to date."""
    archipelago.generation += 1
    if archipelago.regroup_every and archipelago.generation % archipelago.regroup_every == 0:
        _regroup(archipelago)
        gather(archipelago)
    elif archipelago.emigrants.size and archipelago.generation % archipelago.migrate_every == 0:
        _migrate(archipelago)
        gather(archipelago)
    if archipelago.extinct_after:
        _restart_stagnant(archipelago)
