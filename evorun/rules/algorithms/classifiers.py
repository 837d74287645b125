"""XCS's population, and what a payoff does to it (Butz and Wilson 2002)."""

import numpy as np

from evorun.compiled import Array, State, Struct, inline, kernel, summing_kernel
from evorun.engine.random import Stream, uniform

REWARD = 1000.0
# The paper's alpha, nu, theta_del, delta and theta_sub.
INACCURATE_SHARE, ACCURACY_POWER = 0.1, 5
DELETION_EXPERIENCE, WEAK_SHARE, SUBSUMING_EXPERIENCE = 20, 0.1, 20


class Classifiers(State):
    """The population [P]. A slot of numerosity 0 is free, and those from `top` on are unused."""

    # By input, then by slot, so that matching runs down a row.
    lows: Array
    highs: Array
    action: Array
    prediction: Array
    error: Array
    fitness: Array
    numerosity: Array
    experience: Array
    action_set_size: Array
    time_stamp: Array
    born: Array
    top: int = 0
    total: int = 0
    time: int = 0
    limit: int
    rate: float
    tolerated_error: float


def classifiers_for(
    limit: int, inputs: int, spare: int, rate: float, tolerated_error: float
) -> Classifiers:
    slots = limit + spare
    return Classifiers(
        lows=np.zeros((inputs, slots), np.uint8),
        highs=np.zeros((inputs, slots), np.uint8),
        action=np.zeros(slots, np.int64),
        prediction=np.zeros(slots),
        error=np.zeros(slots),
        fitness=np.zeros(slots),
        numerosity=np.zeros(slots, np.int64),
        experience=np.zeros(slots, np.int64),
        action_set_size=np.zeros(slots),
        time_stamp=np.zeros(slots, np.int64),
        born=np.zeros(slots, np.int64),
        limit=limit,
        rate=rate,
        tolerated_error=tolerated_error,
    )


class ClassifierSet(Struct):
    """A match set or an action set, with the situation and the time at which it was formed."""

    slots: Array
    size: int = 0
    situation: int = 0
    time: int = 0


@kernel
def find_matches(
    pool: Classifiers, levels: Array, matching: Array, match_set: ClassifierSet
) -> None:
    matching = matching[: pool.top]
    matching.fill(1)
    for place in range(len(levels)):
        lows, highs, level = pool.lows[place], pool.highs[place], levels[place]
        for slot in range(len(matching)):
            matching[slot] &= (lows[slot] <= level) & (level <= highs[slot])
    size = 0
    for slot in range(len(matching)):
        if matching[slot] and pool.numerosity[slot]:
            match_set.slots[size] = slot
            size += 1
    match_set.size = size


@kernel
def predict(
    pool: Classifiers, match_set: ClassifierSet, prediction_array: Array, weights: Array
) -> None:
    """Each action's payoff, weighted by fitness. It is -1 where no classifier proposes it."""
    prediction_array.fill(0.0)
    weights.fill(0.0)
    for slot in match_set.slots[: match_set.size]:
        prediction_array[pool.action[slot]] += pool.prediction[slot] * pool.fitness[slot]
        weights[pool.action[slot]] += pool.fitness[slot]
    for action in range(len(prediction_array)):
        prediction_array[action] = (
            prediction_array[action] / weights[action] if weights[action] else -1.0
        )


@inline
def _accuracy(pool: Classifiers, slot: int) -> float:
    excess = pool.error[slot] / pool.tolerated_error
    return float(
        pool.numerosity[slot] * (1.0 if excess < 1.0 else INACCURATE_SHARE / excess**ACCURACY_POWER)
    )


@kernel
def update_set(pool: Classifiers, action_set: ClassifierSet, payoff: float) -> None:
    """Members deleted since the set was formed are dropped from it first."""
    kept, size = 0, 0
    for slot in action_set.slots[: action_set.size]:
        action_set.slots[kept] = slot
        if pool.numerosity[slot] and pool.born[slot] <= action_set.time:
            kept, size = kept + 1, size + pool.numerosity[slot]
    action_set.size, accuracies = kept, 0.0
    for slot in action_set.slots[:kept]:
        pool.experience[slot] += 1
        rate = max(pool.rate, 1.0 / pool.experience[slot])
        pool.prediction[slot] += rate * (payoff - pool.prediction[slot])
        pool.error[slot] += rate * (abs(payoff - pool.prediction[slot]) - pool.error[slot])
        pool.action_set_size[slot] += rate * (size - pool.action_set_size[slot])
        accuracies += _accuracy(pool, slot)
    for slot in action_set.slots[:kept]:
        pool.fitness[slot] += pool.rate * (_accuracy(pool, slot) / accuracies - pool.fitness[slot])


@inline
def can_subsume(pool: Classifiers, slot: int) -> bool:
    return bool(
        pool.experience[slot] > SUBSUMING_EXPERIENCE and pool.error[slot] < pool.tolerated_error
    )


@inline
def contains(pool: Classifiers, slot: int, other: int) -> bool:
    for place in range(len(pool.lows)):
        if (
            pool.lows[place, slot] > pool.lows[place, other]
            or pool.highs[place, slot] < pool.highs[place, other]
        ):
            return False
    return True


@kernel
def subsume_action_set(pool: Classifiers, action_set: ClassifierSet) -> None:
    """The most general of its accurate members takes over those that it contains."""
    general = -1
    for slot in action_set.slots[: action_set.size]:
        if can_subsume(pool, slot) and (general < 0 or contains(pool, slot, general)):
            general = slot
    kept = 0
    for slot in action_set.slots[: action_set.size]:
        action_set.slots[kept] = slot
        if general >= 0 and slot != general and contains(pool, general, slot):
            pool.numerosity[general] += pool.numerosity[slot]
            pool.numerosity[slot], pool.fitness[slot] = 0, 0.0
        else:
            kept += 1
    action_set.size = kept


@kernel
def new_slot(pool: Classifiers) -> int:
    slot = 0
    while pool.numerosity[slot]:
        slot += 1
    pool.top, pool.total = max(pool.top, slot + 1), pool.total + 1
    pool.numerosity[slot], pool.experience[slot] = 1, 0
    pool.time_stamp[slot] = pool.born[slot] = pool.time
    return slot


@summing_kernel
def delete_excess(pool: Classifiers, rng: Stream, votes: Array) -> None:
    """Roulette by action set size, and by low fitness. The votes hold for the whole call."""
    if pool.total <= pool.limit:
        return
    mean, total = 0.0, 0.0
    for slot in range(pool.top):
        mean += pool.fitness[slot]
    mean /= pool.total
    for slot in range(pool.top):
        copies = float(pool.numerosity[slot])
        weakness = mean * copies / max(pool.fitness[slot], 1e-30)
        is_weak = (pool.experience[slot] > DELETION_EXPERIENCE) & (weakness * WEAK_SHARE > 1.0)
        votes[slot] = pool.action_set_size[slot] * copies * (weakness if is_weak else 1.0)
        total += votes[slot]
    slot, left = 0, uniform(rng) * total
    while pool.total > pool.limit:
        left -= votes[slot]
        if left <= 0.0 and pool.numerosity[slot]:
            pool.numerosity[slot], pool.total = pool.numerosity[slot] - 1, pool.total - 1
            pool.fitness[slot] *= pool.numerosity[slot] > 0
            left = uniform(rng) * total
        slot = slot + 1 if slot + 1 < pool.top else 0
