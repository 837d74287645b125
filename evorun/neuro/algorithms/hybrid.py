"""Evolve, then back-propagate (Belew, McInerney and Schraudolph 1991).

A phase ends when its best error has not fallen by `switch_gain` for `switch_after` generations.
Evolution then hands its best members to the trainer; and after training, all starts afresh.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.genetic.breeding import (
    GAState,
    admit_children,
    choose_parents,
    make_children,
    restart,
)
from evorun.algorithms.genetic.ga import GeneticAlgorithm
from evorun.compiled import Array, Routine, Scratch, State, Struct, kernel
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Space, Task
from evorun.engine.population import best_member, copy_genes, copy_member, rank_members
from evorun.errors import IncompatibleError
from evorun.neuro.encodings.weights import Weights
from evorun.settings import Count, Probability


class _Log(State):
    training: bool = False
    epochs: int = 0


class HybridState(GAState):
    """A genetic algorithm's state, and the progress of the present phase."""

    train: Routine
    network: Scratch[Array]
    trained_members: Array
    epochs: int
    switch_after: int
    switch_gain: float
    cost_to_beat: float = np.inf
    generations_without_gain: int = 0
    log: _Log


class Hybrid(GeneticAlgorithm):
    """Alternates a genetic algorithm on a network's weights with training by gradients."""

    switch_after: Count
    switch_gain: Probability
    trained: Count
    epochs: Annotated[Count, Field(le=10**6)]

    inner_work = True

    def fitted_to(self, space: Space) -> Self:
        if not isinstance(space, Weights):
            raise IncompatibleError("algorithm=hybrid needs encoding=network.")
        return super().fitted_to(space)

    @property
    def traceable(self) -> bool:
        return False

    def init(self, task: Task) -> HybridState:
        assert isinstance(task.space, Weights)
        network = np.zeros(task.space.network_length)
        return HybridState.extending(
            super().init(task),
            train=task.space.training(self.epochs).link(task.space.row(), network),
            network=network,
            trained_members=np.zeros(min(self.trained, self.population), np.int64),
            epochs=self.epochs,
            switch_after=self.switch_after,
            switch_gain=self.switch_gain,
            log=_Log(),
        )

    @staticmethod
    @kernel
    def ask(state: HybridState) -> None:  # type: ignore[override]
        if state.generations_without_gain >= state.switch_after:
            state.log.training, state.generations_without_gain = not state.log.training, 0
            if not state.log.training:
                state.cost_to_beat = np.inf
                restart(state)
        if state.log.training:
            rank_members(state.population, state.trained_members, False)
            state.batch.size = len(state.trained_members)
            for place, member in enumerate(state.trained_members):
                copy_genes(state.population.genomes[member], state.batch.genomes[place])
                state.train(state.batch.genomes[place], state.network)
                state.log.epochs += state.epochs
        elif choose_parents(state):
            make_children(state)

    @staticmethod
    @kernel
    def tell(state: HybridState) -> int:  # type: ignore[override]
        if state.log.training:
            for place, member in enumerate(state.trained_members):
                copy_member(state.batch, place, state.population, member)
        elif not admit_children(state):
            return MID_GENERATION
        cost = state.population.costs[best_member(state.population), 0]
        state.generations_without_gain += 1
        if cost + state.switch_gain * abs(cost) < state.cost_to_beat:
            state.cost_to_beat, state.generations_without_gain = cost, 0
        return GENERATION_END

    def logged(self, state: HybridState) -> Struct:
        return state.log
