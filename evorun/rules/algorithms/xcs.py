"""XCS (Wilson 1995): a Michigan-style classifier system whose fitness is accuracy.

It learns from one problem at a time. After each block of them its population is compacted into a
rule list, which is the one evaluation of that generation.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, State, Struct, Word, inline, kernel
from evorun.engine.interfaces import GENERATION_END, Algorithm, AlgorithmState, Problem, Space, Task
from evorun.engine.population import copy_population
from evorun.engine.random import below
from evorun.rules.algorithms.classifiers import (
    REWARD,
    Classifiers,
    Niche,
    classifiers_for,
    delete_excess,
    find_matches,
    predict,
    reinforce,
    subsume_niche,
)
from evorun.rules.algorithms.compaction import Compactor, compact, compactor_for
from evorun.rules.algorithms.discovery import Discovery, breed, cover_action
from evorun.rules.space import rule_lists_of
from evorun.settings import Count, Positive, Probability

MAX_STEPS = 50
GOAL = -1
DEFAULT_GENERATIONS = 1000


class _Log(State):
    problems: int = 0
    classifiers: int = 0
    # In this generation: how often the action that it rated best was right.
    accuracy: float = np.nan


class _Scratch(Struct):
    discovery: Discovery
    compactor: Compactor
    # By situation and action: the next situation, or GOAL. Empty for single steps.
    moves: Array
    matching: Array
    matches: Niche
    acting: Niche
    acted: Niche
    payoffs: Array
    weights: Array


class XCSState(AlgorithmState):
    pool: Classifiers
    scratch: _Scratch
    block: int
    discount: float
    subsumes_sets: bool
    # Whether the batch holds the user's starting solution.
    given: bool
    log: _Log


@kernel
def _rate_actions(state: XCSState, situation: int, covering: bool) -> int:
    """Form the match set and the payoffs, and return the best action."""
    pool, scratch = state.pool, state.scratch
    discovery, payoffs = scratch.discovery, scratch.payoffs
    for attempt in range(2):
        find_matches(pool, discovery.cases.levels[situation], scratch.matching, scratch.matches)
        predict(pool, scratch.matches, payoffs, scratch.weights)
        if attempt or not covering or payoffs.min() >= 0.0:
            break
        for action in range(len(payoffs)):
            if payoffs[action] < 0.0:
                cover_action(discovery, pool, state.rng, situation, action)
    return int(payoffs.argmax())


@inline
def _act(pool: Classifiers, matches: Niche, action: int, situation: int, niche: Niche) -> None:
    niche.size, niche.situation, niche.time = 0, situation, pool.time
    for slot in matches.slots[: matches.size]:
        niche.slots[niche.size] = slot
        niche.size += pool.action[slot] == action


@kernel
def _learn(state: XCSState, niche: Niche, payoff: float, exploring: bool) -> None:
    reinforce(state.pool, niche, payoff)
    if state.subsumes_sets:
        subsume_niche(state.pool, niche)
    if exploring and niche.size:
        breed(state.scratch.discovery, state.pool, state.rng, niche)
    delete_excess(state.pool, state.rng, state.scratch.discovery.votes)


@kernel
def _solve(state: XCSState, exploring: bool) -> bool:
    """One problem: a row, or a walk to the goal. Whether the best-rated action was right."""
    pool, scratch, cases = state.pool, state.scratch, state.scratch.discovery.cases
    situation, acting, acted = below(state.rng, len(cases.levels)), scratch.acting, scratch.acted
    for step in range(MAX_STEPS):
        pool.time += 1
        best = _rate_actions(state, situation, True)
        action, ahead = (
            below(state.rng, cases.classes) if exploring else best,
            scratch.payoffs[best],
        )
        _act(pool, scratch.matches, action, situation, acting)
        if len(scratch.moves) == 0:
            _learn(state, acting, REWARD * (action == cases.labels[situation]), exploring)
            return bool(best == cases.labels[situation])
        if step:
            _learn(state, acted, state.discount * ahead, exploring)
        situation = scratch.moves[situation, action]
        if situation == GOAL:
            _learn(state, acting, REWARD, exploring)
            return True
        acting, acted = acted, acting
    return False


@inline
def _note_policy(state: XCSState) -> None:
    """With no labels, the rule list is to do what the system would."""
    right = state.scratch.compactor.right
    right.fill(0)
    for situation in range(state.scratch.compactor.sets.rows):
        right[_rate_actions(state, situation, False), situation // 64] |= Word(1) << Word(
            situation % 64
        )


class XCS(Algorithm):
    classifiers: Annotated[Count, Field(ge=2, le=1_000_000)] | None
    problems_per_generation: Annotated[Count, Field(le=10_000_000)] | None
    wildcard: Probability | None
    learning_rate: Annotated[Probability, Field(gt=0, lt=1)]
    tolerated_error: Positive | None
    discount: Probability
    breed_every: Count
    crossover: Probability
    mutation: Probability | None
    subsume_action_sets: bool

    inner_work = True

    def fitted_to(self, space: Space) -> Self:
        cases = rule_lists_of(space).cases
        inputs, walks = len(cases.tops), not len(cases.labels)
        size = 400 if inputs <= 6 else 800 if inputs <= 11 else 2000 if inputs <= 20 else 5000
        settled = self.with_defaults(
            classifiers=size if cases.tops.max() <= 1 else max(size, 2000),
            wildcard=0.33 if walks else max(0.33, round(1 - 7 / inputs, 2)),
            tolerated_error=5.0 if walks else 10.0,
            mutation=0.01 if walks else 0.04,
        )
        return settled.with_defaults(
            problems_per_generation=20 if walks else (settled.classifiers or 0) // 4 + 1
        )

    @property
    def generation_size(self) -> int:
        return 1

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        return DEFAULT_GENERATIONS

    def init(self, task: Task) -> XCSState:
        cases, settings = rule_lists_of(task.space).cases, self.model_dump()
        pool = classifiers_for(
            settings["classifiers"],
            len(cases.tops),
            cases.classes + 3,
            self.learning_rate,
            settings["tolerated_error"],
        )
        slots, moves = len(pool.action), task.capability("moves")
        matches, acting, acted = (Niche(slots=np.zeros(slots + 1, np.int64)) for _ in range(3))
        discovery = Discovery(
            cases=cases,
            votes=np.zeros(slots),
            **{key: settings[key] for key in ("wildcard", "crossover", "mutation", "breed_every")},
        )
        scratch = _Scratch(
            discovery=discovery,
            compactor=compactor_for(cases, slots),
            moves=np.zeros((0, 0), np.int64) if moves is None else moves,
            matching=np.zeros(slots, np.uint8),
            matches=matches,
            acting=acting,
            acted=acted,
            payoffs=np.zeros(cases.classes),
            weights=np.zeros(cases.classes),
        )
        return XCSState(
            rng=task.rng,
            batch=task.starting_batch(1),
            population=task.population(1),
            pool=pool,
            scratch=scratch,
            block=settings["problems_per_generation"],
            discount=self.discount,
            subsumes_sets=settings["subsume_action_sets"],
            given=len(task.initial) > 0,
            log=_Log(),
        )

    @staticmethod
    @kernel
    def ask(state: XCSState) -> None:
        if state.given:
            state.given = False
            return
        walks, right = len(state.scratch.moves) > 0, 0
        for _ in range(state.block):
            solved = _solve(state, True)
            # Long walks need the updates along the best path too.
            right += _solve(state, False) if walks else solved
        if walks:
            _note_policy(state)
        compact(
            state.scratch.compactor,
            state.pool,
            0.0 if walks else REWARD / 2,
            state.batch.genomes[0],
        )
        state.log.problems, state.log.accuracy = (
            state.log.problems + state.block,
            right / state.block,
        )
        state.log.classifiers = int(np.count_nonzero(state.pool.numerosity))

    @staticmethod
    @kernel
    def tell(state: XCSState) -> int:
        copy_population(state.batch, state.population)
        return GENERATION_END

    def logged(self, state: XCSState) -> Struct:
        return state.log
