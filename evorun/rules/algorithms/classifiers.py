"""XCS's population, and what a payoff does to it (Butz and Wilson 2002)."""

import numpy as np

from evorun.compiled import Array, State, Struct, inline, kernel, summing_kernel
from evorun.engine.random import Stream, uniform

REWARD = 1000.0
# The paper's alpha, nu, theta_del, delta and theta_sub.
INACCURATE_SHARE, ACCURACY_POWER = 0.1, 5
DELETION_EXPERIENCE, WEAK_SHARE, SUBSUMING_EXPERIENCE = 20, 0.1, 20


class Classifiers(State):
    """A slot whose numerosity is 0 is free. Those from `top` on have never been used."""

    # By input, then by slot, so that matching runs down a row.
    lows: Array
    highs: Array
    action: Array
    prediction: Array
    error: Array
    fitness: Array
    numerosity: Array
    experience: Array
    niche_size: Array
    last_bred: Array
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
    whole = ("action", "numerosity", "experience", "last_bred", "born")
    return Classifiers(
        lows=np.zeros((inputs, slots), np.uint8),
        highs=np.zeros((inputs, slots), np.uint8),
        **{name: np.zeros(slots, np.int64) for name in whole},  # type: ignore[arg-type]
        **{name: np.zeros(slots) for name in ("prediction", "error", "fitness", "niche_size")},  # type: ignore[arg-type]
        limit=limit,
        rate=rate,
        tolerated_error=tolerated_error,
    )


class Niche(Struct):
    """A match set or an action set, with the situation and the time at which it was formed."""

    slots: Array
    size: int = 0
    situation: int = 0
    time: int = 0


@kernel
def find_matches(pool: Classifiers, levels: Array, matching: Array, matches: Niche) -> None:
    matching = matching[: pool.top]
    matching.fill(1)
    for place in range(len(levels)):
        lows, highs, level = pool.lows[place], pool.highs[place], levels[place]
        for slot in range(len(matching)):
            matching[slot] &= (lows[slot] <= level) & (level <= highs[slot])
    size = 0
    for slot in range(len(matching)):
        if matching[slot] and pool.numerosity[slot]:
            matches.slots[size] = slot
            size += 1
    matches.size = size


@kernel
def predict(pool: Classifiers, matches: Niche, payoffs: Array, weights: Array) -> None:
    """Each action's payoff, weighted by fitness. It is -1 where no classifier proposes it."""
    payoffs.fill(0.0)
    weights.fill(0.0)
    for slot in matches.slots[: matches.size]:
        payoffs[pool.action[slot]] += pool.prediction[slot] * pool.fitness[slot]
        weights[pool.action[slot]] += pool.fitness[slot]
    for action in range(len(payoffs)):
        payoffs[action] = payoffs[action] / weights[action] if weights[action] else -1.0


@inline
def _accuracy(pool: Classifiers, slot: int) -> float:
    excess = pool.error[slot] / pool.tolerated_error
    return float(
        pool.numerosity[slot] * (1.0 if excess < 1.0 else INACCURATE_SHARE / excess**ACCURACY_POWER)
    )


@kernel
def reinforce(pool: Classifiers, niche: Niche, payoff: float) -> None:
    """Members deleted since the set was formed are dropped from it first."""
    kept, size = 0, 0
    for slot in niche.slots[: niche.size]:
        niche.slots[kept] = slot
        if pool.numerosity[slot] and pool.born[slot] <= niche.time:
            kept, size = kept + 1, size + pool.numerosity[slot]
    niche.size, accuracies = kept, 0.0
    for slot in niche.slots[:kept]:
        pool.experience[slot] += 1
        rate = max(pool.rate, 1.0 / pool.experience[slot])
        pool.prediction[slot] += rate * (payoff - pool.prediction[slot])
        pool.error[slot] += rate * (abs(payoff - pool.prediction[slot]) - pool.error[slot])
        pool.niche_size[slot] += rate * (size - pool.niche_size[slot])
        accuracies += _accuracy(pool, slot)
    for slot in niche.slots[:kept]:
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
def subsume_niche(pool: Classifiers, niche: Niche) -> None:
    """The most general of its accurate members takes over those that it contains."""
    general = -1
    for slot in niche.slots[: niche.size]:
        if can_subsume(pool, slot) and (general < 0 or contains(pool, slot, general)):
            general = slot
    kept = 0
    for slot in niche.slots[: niche.size]:
        niche.slots[kept] = slot
        if general >= 0 and slot != general and contains(pool, general, slot):
            pool.numerosity[general] += pool.numerosity[slot]
            pool.numerosity[slot], pool.fitness[slot] = 0, 0.0
        else:
            kept += 1
    niche.size = kept


@kernel
def new_slot(pool: Classifiers) -> int:
    slot = 0
    while pool.numerosity[slot]:
        slot += 1
    pool.top, pool.total = max(pool.top, slot + 1), pool.total + 1
    pool.numerosity[slot], pool.experience[slot] = 1, 0
    pool.last_bred[slot] = pool.born[slot] = pool.time
    return slot


@summing_kernel
def delete_excess(pool: Classifiers, rng: Stream, votes: Array) -> None:
    """From large niches, and above all those of low fitness. The votes hold for the whole call."""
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
        votes[slot] = pool.niche_size[slot] * copies * (weakness if is_weak else 1.0)
        total += votes[slot]
    slot, left = 0, uniform(rng) * total
    while pool.total > pool.limit:
        left -= votes[slot]
        if left <= 0.0 and pool.numerosity[slot]:
            pool.numerosity[slot], pool.total = pool.numerosity[slot] - 1, pool.total - 1
            pool.fitness[slot] *= pool.numerosity[slot] > 0
            left = uniform(rng) * total
        slot = slot + 1 if slot + 1 < pool.top else 0
