"""How offspring enter the population. Each is a routine of (rng, children, population)."""

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, kernel
from evorun.engine.interfaces import Space, Task
from evorun.engine.population import (
    Population,
    copy_member,
    copy_population,
    copy_score,
    is_better,
    make_heap,
    rank_members,
    sift_down,
    worst_member,
)
from evorun.engine.random import Stream, below


class _Elitism(Struct):
    elites: Array
    displaced: Array


@kernel
def _replace_all(data: _Elitism, _: Stream, children: Population, population: Population) -> None:
    rank_members(population, data.elites, False)
    rank_members(children, data.displaced, True)
    for place in range(len(data.elites)):
        copy_member(population, data.elites[place], children, data.displaced[place])
    copy_population(children, population)


def generational(elites: int) -> Routine:
    """The children replace everyone, but the elites replace the worst children (De Jong 1975)."""
    places = np.zeros((2, elites), np.int64)
    return Routine(_replace_all, _Elitism(elites=places[0], displaced=places[1]))


class _SteadyState(State):
    heap: Array
    # Children so far in this generation. Migrants may have come since the last.
    seen: int = 0
    stale: bool = True

    def costs_changed(self) -> None:
        self.stale = True


@kernel
def _replace_worst(
    worst: _SteadyState, _: Stream, children: Population, population: Population
) -> None:
    heap = worst.heap
    if worst.stale:
        make_heap(population, heap, False)
    for child in range(children.size):
        if not is_better(population, heap[0], children, child):
            copy_member(children, child, population, heap[0])
            sift_down(population, heap, len(heap), 0, False)
    worst.seen = (worst.seen + children.size) % len(heap)
    worst.stale = worst.seen == 0


def steady_state(size: int) -> Routine:
    """Each child replaces the worst member, unless it is worse still (Whitley 1989)."""
    return Routine(_replace_worst, _SteadyState(heap=np.zeros(size, np.int64)))


class _Crowding(Struct):
    window: int
    distance: Routine


@kernel
def _replace_nearest(data: _Crowding, rng: Stream, children: Population, group: Population) -> None:
    for child in range(children.size):
        nearest, least = 0, np.inf
        for _ in range(data.window):
            member = below(rng, group.size)
            distance = data.distance(group.genomes[member : member + 1], children.genomes[child])
            if distance < least:
                nearest, least = member, distance
        if not is_better(group, nearest, children, child):
            copy_member(children, child, group, nearest)


def crowding(space: Space, window: int) -> Routine:
    """Each child competes with the most similar of a few random members.

    This is De Jong's (1975) crowding with a contest: Harik's (1995) restricted tournament.
    """
    distance = space.diversity().link(space.row()[np.newaxis], space.row())
    return Routine(_replace_nearest, _Crowding(window=window, distance=distance))


class _PlusSelection(Struct):
    # The children that are no worse than the worst member: their scores, and their places.
    scores: Population
    places: Array
    ranked: Array


@kernel
def _keep_best_of_both(
    data: _PlusSelection, _: Stream, children: Population, group: Population
) -> None:
    """The best child meets the worst member, and so on for as long as the children win."""
    candidates, worst_parent = data.scores, worst_member(group)
    count = 0
    for child in range(children.size):
        data.places[count] = child
        copy_score(children, child, candidates, count)
        count += not is_better(group, worst_parent, children, child)
    candidates.size = count
    best, worst = data.ranked[0, :count], data.ranked[1, :count]
    rank_members(candidates, best, False)
    rank_members(group, worst, True)
    for place in range(count):
        child = data.places[best[place]]
        if is_better(group, worst[place], children, child):
            return
        copy_member(children, child, group, worst[place])


def plus(task: Task, size: int) -> Routine:
    """(μ + λ) selection: the best of parents and offspring together survive."""
    data = _PlusSelection(
        scores=task.population(size),
        places=np.zeros(size, np.int64),
        ranked=np.zeros((2, size), np.int64),
    )
    return Routine(_keep_best_of_both, data)
