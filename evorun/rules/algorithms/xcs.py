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
    ClassifierSet,
    classifiers_for,
    delete_excess,
    find_matches,
    predict,
    subsume_action_set,
    update_set,
)
from evorun.rules.algorithms.compaction import Compactor, compact, compactor_for
from evorun.rules.algorithms.discovery import Discovery, cover_action, run_ga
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
    match_set: ClassifierSet
    action_set: ClassifierSet
    previous_set: ClassifierSet
    prediction_array: Array
    weights: Array


class XCSState(AlgorithmState):
    """The population of classifiers, and the sets that are formed from it at each step."""

    pool: Classifiers
    scratch: _Scratch
    block: int
    discount: float
    subsumes_sets: bool
    # Whether the batch holds the user's starting solution.
    given: bool
    log: _Log


@kernel
def _form_match_set(state: XCSState, situation: int, covering: bool) -> int:
    """Form the match set and the prediction array, and return the best action."""
    pool, scratch = state.pool, state.scratch
    discovery, prediction_array = scratch.discovery, scratch.prediction_array
    for attempt in range(2):
        find_matches(pool, discovery.cases.levels[situation], scratch.matching, scratch.match_set)
        predict(pool, scratch.match_set, prediction_array, scratch.weights)
        if attempt or not covering or prediction_array.min() >= 0.0:
            break
        for action in range(len(prediction_array)):
            if prediction_array[action] < 0.0:
                cover_action(discovery, pool, state.rng, situation, action)
    return int(prediction_array.argmax())


@inline
def _form_action_set(
    pool: Classifiers,
    match_set: ClassifierSet,
    action: int,
    situation: int,
    action_set: ClassifierSet,
) -> None:
    action_set.size, action_set.situation, action_set.time = 0, situation, pool.time
    for slot in match_set.slots[: match_set.size]:
        action_set.slots[action_set.size] = slot
        action_set.size += pool.action[slot] == action


@kernel
def _learn(state: XCSState, action_set: ClassifierSet, payoff: float, exploring: bool) -> None:
    update_set(state.pool, action_set, payoff)
    if state.subsumes_sets:
        subsume_action_set(state.pool, action_set)
    if exploring and action_set.size:
        run_ga(state.scratch.discovery, state.pool, state.rng, action_set)
    delete_excess(state.pool, state.rng, state.scratch.discovery.votes)


@kernel
def _solve(state: XCSState, exploring: bool) -> bool:
    """One problem: a row, or a walk to the goal. Whether the best-rated action was right."""
    pool, scratch, cases = state.pool, state.scratch, state.scratch.discovery.cases
    action_set, previous_set = scratch.action_set, scratch.previous_set
    situation = below(state.rng, len(cases.levels))
    for step in range(MAX_STEPS):
        pool.time += 1
        best = _form_match_set(state, situation, True)
        action = below(state.rng, cases.classes) if exploring else best
        ahead = scratch.prediction_array[best]
        _form_action_set(pool, scratch.match_set, action, situation, action_set)
        if len(scratch.moves) == 0:
            _learn(state, action_set, REWARD * (action == cases.labels[situation]), exploring)
            return bool(best == cases.labels[situation])
        if step:
            _learn(state, previous_set, state.discount * ahead, exploring)
        situation = scratch.moves[situation, action]
        if situation == GOAL:
            _learn(state, action_set, REWARD, exploring)
            return True
        action_set, previous_set = previous_set, action_set
    return False


@inline
def _note_policy(state: XCSState) -> None:
    """With no labels, the rule list is to do what the system would."""
    right = state.scratch.compactor.right
    right.fill(0)
    for situation in range(state.scratch.compactor.sets.rows):
        right[_form_match_set(state, situation, False), situation // 64] |= Word(1) << Word(
            situation % 64
        )


class XCS(Algorithm):
    """The accuracy-based learning classifier system, for single-step and multi-step problems."""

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
        # `fitted_to` has given these their defaults.
        assert self.classifiers and self.problems_per_generation and self.tolerated_error
        assert self.wildcard is not None and self.mutation is not None
        cases = rule_lists_of(task.space).cases
        pool = classifiers_for(
            self.classifiers,
            len(cases.tops),
            cases.classes + 3,
            self.learning_rate,
            self.tolerated_error,
        )
        slots, moves = len(pool.action), task.capability("moves")
        match_set, action_set, previous_set = (
            ClassifierSet(slots=np.zeros(slots + 1, np.int64)) for _ in range(3)
        )
        discovery = Discovery(
            cases=cases,
            votes=np.zeros(slots),
            wildcard=self.wildcard,
            crossover=self.crossover,
            mutation=self.mutation,
            breed_every=self.breed_every,
        )
        scratch = _Scratch(
            discovery=discovery,
            compactor=compactor_for(cases, slots),
            moves=np.zeros((0, 0), np.int64) if moves is None else moves,
            matching=np.zeros(slots, np.uint8),
            match_set=match_set,
            action_set=action_set,
            previous_set=previous_set,
            prediction_array=np.zeros(cases.classes),
            weights=np.zeros(cases.classes),
        )
        return XCSState(
            rng=task.rng,
            batch=task.starting_batch(1),
            population=task.population(1),
            pool=pool,
            scratch=scratch,
            block=self.problems_per_generation,
            discount=self.discount,
            subsumes_sets=self.subsume_action_sets,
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
