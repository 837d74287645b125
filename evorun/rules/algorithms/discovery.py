"""How XCS finds new classifiers: covering, and a genetic algorithm inside each action set.

Parents are chosen by tournaments (Butz, Sastry and Goldberg 2003). Intervals follow Wilson (2000).
"""

from evorun.compiled import Array, Struct, inline, kernel
from evorun.engine.random import Stream, below, uniform
from evorun.rules.algorithms.classifiers import (
    Classifiers,
    ClassifierSet,
    can_subsume,
    contains,
    delete_excess,
    new_slot,
)
from evorun.rules.space import Cases, bounds_about

FIRST_PREDICTION, FIRST_FITNESS = 10.0, 0.01
TOURNAMENT_SHARE = 0.4
CHILD_FITNESS_SHARE = 0.1


class Discovery(Struct):
    """The settings of covering and of the genetic algorithm."""

    cases: Cases
    wildcard: float
    crossover: float
    mutation: float
    breed_every: int
    votes: Array


@kernel
def cover_action(
    discovery: Discovery, pool: Classifiers, rng: Stream, situation: int, action: int
) -> None:
    slot, levels, tops = new_slot(pool), discovery.cases.levels[situation], discovery.cases.tops
    for place in range(len(levels)):
        low, high = 0, tops[place]
        if uniform(rng) >= discovery.wildcard:
            low, high = bounds_about(rng, levels[place], tops[place])
        pool.lows[place, slot], pool.highs[place, slot] = low, high
    pool.action[slot], pool.action_set_size[slot], pool.error[slot] = action, 1.0, 0.0
    pool.prediction[slot], pool.fitness[slot] = FIRST_PREDICTION, FIRST_FITNESS


@inline
def _tournament(pool: Classifiers, rng: Stream, action_set: ClassifierSet) -> int:
    winner, best = action_set.slots[below(rng, action_set.size)], -1.0
    for slot in action_set.slots[: action_set.size]:
        fitness = pool.fitness[slot] / pool.numerosity[slot]
        if fitness > best and uniform(rng) >= (1.0 - TOURNAMENT_SHARE) ** pool.numerosity[slot]:
            winner, best = slot, fitness
    return int(winner)


@kernel
def _mutate(
    discovery: Discovery, pool: Classifiers, rng: Stream, slot: int, situation: int
) -> None:
    """The condition still matches the situation."""
    levels, tops = discovery.cases.levels[situation], discovery.cases.tops
    for place in range(len(levels)):
        if uniform(rng) < discovery.mutation:
            top, level = tops[place], int(levels[place])
            is_free = pool.lows[place, slot] == 0 and pool.highs[place, slot] == top
            low, high = 0, top
            if is_free or (top > 1 and uniform(rng) < 0.6):
                low, high = bounds_about(rng, level, top)
            pool.lows[place, slot], pool.highs[place, slot] = low, high
    if uniform(rng) < discovery.mutation:
        classes = discovery.cases.classes
        pool.action[slot] = (pool.action[slot] + 1 + below(rng, classes - 1)) % classes


@kernel
def _subsume_or_merge(pool: Classifiers, child: int, parents: tuple[int, int]) -> None:
    """The child joins a parent that subsumes it, or else an identical classifier."""
    host = -1
    for parent in parents:
        alike = pool.action[parent] == pool.action[child]
        if alike and can_subsume(pool, parent) and contains(pool, parent, child):
            host = parent
    for slot in range(pool.top if host < 0 else 0):
        alike = (
            (pool.action[slot] == pool.action[child])
            & (pool.numerosity[slot] > 0)
            & (slot != child)
        )
        if alike and contains(pool, slot, child) and contains(pool, child, slot):
            host = slot
    if host >= 0:
        pool.numerosity[host] += pool.numerosity[child]
        pool.numerosity[child], pool.fitness[child] = 0, 0.0


@kernel
def run_ga(discovery: Discovery, pool: Classifiers, rng: Stream, action_set: ClassifierSet) -> None:
    """If the set's mean time since the last one exceeds `breed_every`, the paper's theta_GA."""
    waited, copies = 0, 0
    for slot in action_set.slots[: action_set.size]:
        waited += (pool.time - pool.time_stamp[slot]) * pool.numerosity[slot]
        copies += pool.numerosity[slot]
    if waited <= discovery.breed_every * copies:
        return
    for slot in action_set.slots[: action_set.size]:
        pool.time_stamp[slot] = pool.time
    parents = _tournament(pool, rng, action_set), _tournament(pool, rng, action_set)
    children, crossed = (new_slot(pool), new_slot(pool)), uniform(rng) < discovery.crossover
    for place in range(len(pool.lows)):
        swapped = int(crossed and uniform(rng) < 0.5)
        for which in range(2):
            pool.lows[place, children[which]] = pool.lows[place, parents[which ^ swapped]]
            pool.highs[place, children[which]] = pool.highs[place, parents[which ^ swapped]]
    for which in range(2):
        child, one, other = children[which], parents[which], parents[which ^ crossed]
        pool.action[child], pool.action_set_size[child] = (
            pool.action[one],
            pool.action_set_size[one],
        )
        pool.prediction[child] = (pool.prediction[one] + pool.prediction[other]) / 2
        pool.error[child] = (pool.error[one] + pool.error[other]) / 2
        shares = (
            pool.fitness[one] / pool.numerosity[one] + pool.fitness[other] / pool.numerosity[other]
        )
        pool.fitness[child] = CHILD_FITNESS_SHARE * shares / 2
        _mutate(discovery, pool, rng, child, action_set.situation)
    for child in children:
        _subsume_or_merge(pool, child, parents)
    delete_excess(pool, rng, discovery.votes)
