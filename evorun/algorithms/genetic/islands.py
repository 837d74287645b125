"""The island model (Cohoon et al. 1987): populations that evolve apart and exchange migrants.

Each island runs the same method on its own random stream, so the cores cannot change the result.
"""

import dataclasses
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, SerializeAsAny

from evorun.algorithms.genetic.archipelago import (
    Archipelago,
    Island,
    IslandsLog,
    assign_rows,
    copy_members,
    end_generation,
)
from evorun.compiled import Routine, State, StructList, kernel
from evorun.compiled.parallel import ThreadPool, for_each
from evorun.engine.interfaces import (
    GENERATION_END,
    MID_GENERATION,
    Algorithm,
    AlgorithmState,
    Space,
    Task,
)
from evorun.engine.population import copy_genes, copy_member
from evorun.engine.random import next_word, seeded_stream
from evorun.engine.snapshot import remember
from evorun.errors import InputError
from evorun.settings import Count, Whole

MAX_ISLANDS = 1000


class IslandsState(AlgorithmState):
    """The archipelago, and the routines that the thread pool runs for each island."""

    archipelago: Archipelago
    thread_pool: ThreadPool
    ask_island: Routine
    submit_batch: Routine
    tell_island: Routine
    copy_members: Routine


class Islands(Algorithm):
    """Several copies of another method, with migration between them."""

    method: SerializeAsAny[Algorithm]
    islands: Annotated[Count, Field(ge=2, le=MAX_ISLANDS)]
    topology: Literal["ring", "full"]
    migrants: Whole
    migrate_every: Count
    regroup_every: Whole
    extinct_after: Whole

    def _leave_room_for_residents(self) -> Self:
        arriving = self.migrants * len(self._neighbours())
        if arriving >= self.method.members:
            raise InputError(
                f"algorithm.migrants={self.migrants} brings {arriving} members to each island, "
                f"which keeps only {self.method.members}. Raise algorithm.method.population."
            )
        return self

    def _neighbours(self) -> range:
        """How far back round the ring an island's migrants come from."""
        return range(1, 2 if self.topology == "ring" else self.islands)

    def fitted_to(self, space: Space) -> Self:
        return self.model_copy(
            update={"method": self.method.fitted_to(space)}
        )._leave_room_for_residents()

    @property
    def generation_size(self) -> int:
        return self.islands * self.method.generation_size

    @property
    def starting_size(self) -> int:
        return self.islands * self.method.starting_size

    @property
    def genomes_held(self) -> int:
        return self.islands * self.method.genomes_held

    @property
    def max_threads(self) -> int:
        return self.islands

    def _make_island(self, task: Task, seed: int, number: int) -> Island:
        assert self.horizon is not None
        horizon = self.method.horizon or max(1, self.horizon // self.islands)
        method = self.method.model_copy(update={"horizon": horizon})
        size = method.starting_size
        initial = task.initial[number * size : (number + 1) * size]
        state = method.init(
            dataclasses.replace(task, rng=seeded_stream(seed, number), initial=initial)
        )
        return Island(
            rng=state.rng,
            batch=state.batch,
            population=state.population,
            ask=Routine(method.ask, state).link(),
            tell=Routine(method.tell, state).link(),
            initial_state=remember(state if self.extinct_after else State(), apart_from=state.rng),
            record=task.population(1),
        )

    def init(self, task: Task) -> IslandsState:
        seed, size = int(next_word(task.rng)), self.islands * self.method.members
        islands = StructList(
            self._make_island(task, seed, number) for number in range(self.islands)
        )
        batch = task.population(self.islands * len(islands[0].batch.genomes))
        merged = task.population(size)
        neighbours = np.array(self._neighbours())
        archipelago = Archipelago(
            rng=task.rng,
            batch=batch,
            merged=merged,
            islands=islands,
            sample=task.sampler(),
            sources=(np.arange(self.islands)[:, np.newaxis] - neighbours) % self.islands,
            emigrants=np.zeros((self.islands, self.migrants), np.int64),
            displaced=np.zeros(self.migrants * len(neighbours), np.int64),
            order=np.zeros(size, np.int64),
            migrate_every=self.migrate_every,
            regroup_every=self.regroup_every,
            extinct_after=self.extinct_after,
            log=IslandsLog(),
        )
        return IslandsState(
            rng=task.rng,
            batch=batch,
            population=merged,
            archipelago=archipelago,
            thread_pool=task.thread_pool,
            ask_island=Routine(_ask_island, archipelago).link(0),
            submit_batch=Routine(_submit_batch, archipelago).link(0),
            copy_members=Routine(copy_members, archipelago).link(0),
            tell_island=Routine(_tell_island, archipelago).link(0),
        )

    @staticmethod
    @kernel
    def ask(state: IslandsState) -> None:
        islands, batch = state.archipelago.islands, state.batch
        for_each(state.thread_pool, state.ask_island, len(islands))
        batch.size = 0
        for number in range(len(islands)):
            island = islands[number]
            island.first_in_batch = batch.size
            batch.size += 0 if island.waiting else island.batch.size
        for_each(state.thread_pool, state.submit_batch, len(islands))

    @staticmethod
    @kernel
    def tell(state: IslandsState) -> int:
        islands = state.archipelago.islands
        for_each(state.thread_pool, state.tell_island, len(islands))
        for number in range(len(islands)):
            if not islands[number].waiting:
                return MID_GENERATION
        assign_rows(state.archipelago)
        for_each(state.thread_pool, state.copy_members, len(islands))
        end_generation(state.archipelago)
        return GENERATION_END

    def logged(self, state: IslandsState) -> IslandsLog:
        return state.archipelago.log


@kernel
def _ask_island(archipelago: Archipelago, number: int) -> None:
    island = archipelago.islands[number]
    if not island.waiting:
        island.ask()


@kernel
def _submit_batch(archipelago: Archipelago, number: int) -> None:
    island = archipelago.islands[number]
    for member in range(0 if island.waiting else island.batch.size):
        place = island.first_in_batch + member
        copy_genes(island.batch.genomes[member], archipelago.batch.genomes[place])


@kernel
def _tell_island(archipelago: Archipelago, number: int) -> None:
    island = archipelago.islands[number]
    if not island.waiting:
        # With their genes, which local search may have changed.
        for member in range(island.batch.size):
            copy_member(archipelago.batch, island.first_in_batch + member, island.batch, member)
        island.waiting = island.tell() != MID_GENERATION
