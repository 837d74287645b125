"""What happens between islands when a generation ends: migration, regrouping and extinction."""

import numpy as np

from evorun.compiled import Array, Routine, State, StructList, kernel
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
    rng: Stream
    batch: Population
    population: Population
    ask: Routine
    tell: Routine
    # The method's state before its first generation. Empty if islands never die.
    beginning: StructList[Memory]
    record: Population
    idle_generations: int = 0
    # Whether it has ended this generation, while others have not.
    waiting: bool = False
    first_in_batch: int = 0
    first_in_everyone: int = 0


class Events(State):
    migrations: int = 0
    regroupings: int = 0
    extinctions: int = 0


class Archipelago(State):
    rng: Stream
    batch: Population
    # A copy of all the islands' members, from which they all receive at the same moment.
    everyone: Population
    islands: StructList[Island]
    sample: Routine
    # For each island, the islands that send to it, and the members that it sends.
    sources: Array
    emigrants: Array
    displaced: Array
    order: Array
    migrate_every: int
    regroup_every: int
    extinct_after: int
    generation: int = 0
    events: Events


@kernel
def line_up(archipelago: Archipelago) -> None:
    """Give each island its rows in `everyone`."""
    everyone = archipelago.everyone
    everyone.size = 0
    for number in range(len(archipelago.islands)):
        island = archipelago.islands[number]
        island.waiting, island.first_in_everyone = False, everyone.size
        everyone.size += island.population.size


@kernel
def copy_members(archipelago: Archipelago, number: int) -> None:
    island = archipelago.islands[number]
    for member in range(island.population.size):
        copy_member(
            island.population, member, archipelago.everyone, island.first_in_everyone + member
        )


@kernel
def gather(archipelago: Archipelago) -> None:
    line_up(archipelago)
    for number in range(len(archipelago.islands)):
        copy_members(archipelago, number)


@kernel
def _migrate(archipelago: Archipelago) -> None:
    """Copies of each island's best replace its neighbours' worst."""
    islands, displaced = archipelago.islands, archipelago.displaced
    for number in range(len(islands)):
        rank_members(islands[number].population, archipelago.emigrants[number], False)
    for number in range(len(islands)):
        natives, arrived = islands[number].population, 0
        rank_members(natives, displaced, True)
        for source in archipelago.sources[number]:
            for emigrant in archipelago.emigrants[source]:
                member = islands[source].first_in_everyone + emigrant
                copy_member(archipelago.everyone, member, natives, displaced[arrived])
                arrived += 1
    archipelago.events.migrations += 1


@kernel
def _regroup(archipelago: Archipelago) -> None:
    """All members are dealt out again at random."""
    order = archipelago.order[: archipelago.everyone.size]
    fill_random_order(archipelago.rng, order)
    for number in range(len(archipelago.islands)):
        island = archipelago.islands[number]
        for place in range(island.population.size):
            member = order[island.first_in_everyone + place]
            copy_member(archipelago.everyone, member, island.population, place)
    archipelago.events.regroupings += 1


@kernel
def _resettle_stagnant(archipelago: Archipelago) -> None:
    """An island that has stopped gaining starts again at random, unless it holds the best."""
    best = best_member(archipelago.everyone)
    for number in range(len(archipelago.islands)):
        island = archipelago.islands[number]
        island.idle_generations = count_stagnant(
            island.population, island.record, island.idle_generations
        )
        holds_best = 0 <= best - island.first_in_everyone < island.population.size
        if island.idle_generations >= archipelago.extinct_after and not holds_best:
            recall(island.beginning)
            draw_members(archipelago.sample, island.rng, island.batch, 0)
            island.record.violations[0], island.idle_generations = np.inf, 0
            archipelago.events.extinctions += 1


@kernel
def end_generation(archipelago: Archipelago) -> None:
    """`everyone` must be up to date."""
    archipelago.generation += 1
    if archipelago.regroup_every and archipelago.generation % archipelago.regroup_every == 0:
        _regroup(archipelago)
        gather(archipelago)
    elif archipelago.emigrants.size and archipelago.generation % archipelago.migrate_every == 0:
        _migrate(archipelago)
        gather(archipelago)
    if archipelago.extinct_after:
        _resettle_stagnant(archipelago)
