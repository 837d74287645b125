"""The bees algorithm (Pham et al. 2005), with shrinking patches and abandoned sites."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.compiled import Array, Routine, State, inline, kernel
from evorun.encodings.reals import repair_point
from evorun.engine.interfaces import GENERATION_END, Space, Task
from evorun.engine.population import copy_member, copy_population, is_better, rank_members
from evorun.engine.random import fill_uniform
from evorun.errors import InputError
from evorun.settings import Count, PopulationSize, Positive, Whole


class BeesLog(State):
    """The log row: the number of sites, the best one's patch width, and the sites abandoned."""

    sites: int
    patch: float = np.nan
    abandoned: int = 0


class BeesState(BoxState):
    """The scouts' positions, each with the patch that is searched round it."""

    sample: Routine
    # By rank: the bees that go to a site. A member with none is a scout.
    recruits: Array
    first_patch: float
    shrink: float
    patience: int
    # For each member.
    patches: Array
    stagnant_cycles: Array
    order: Array
    log: BeesLog


class Bees(PopulationMethod):
    """The bees algorithm: local sampling round the best sites, and random scouts."""

    sites: PopulationSize | None
    elite_sites: Whole | None
    elite_recruits: Annotated[Count, Field(le=10_000)]
    recruits: Annotated[Count, Field(le=10_000)]
    patch: Annotated[Positive, Field(le=1)]
    shrink: Annotated[Positive, Field(le=1)]
    patience: Count

    def fitted_to(self, space: Space) -> Self:
        sites = self.sites or max(1, self.population // 4)
        if not (self.elite_sites or 0) <= sites <= self.population:
            raise InputError(
                f"algorithm.sites={sites} must lie between algorithm.elite_sites and "
                "algorithm.population."
            )
        return self.with_defaults(sites=sites, elite_sites=max(1, sites // 3))

    def _recruits_by_rank(self) -> Array:
        counts = np.zeros(self.population, np.int64)
        counts[: self.sites] = self.recruits
        counts[: self.elite_sites] = self.elite_recruits
        return counts

    @property
    def generation_size(self) -> int:
        return int(self._recruits_by_rank().clip(1).sum())

    def init(self, task: Task) -> BeesState:
        return BeesState.extending(
            self.box_state(task),
            sample=task.sampler(),
            recruits=self._recruits_by_rank(),
            first_patch=self.patch,
            shrink=self.shrink,
            patience=self.patience,
            patches=np.full(self.population, self.patch),
            stagnant_cycles=np.zeros(self.population, np.int64),
            order=np.zeros(self.population, np.int64),
            log=BeesLog(sites=self.sites or 1),
        )

    @staticmethod
    @kernel
    def ask(state: BeesState) -> None:
        sites, batch = state.population, state.batch
        if sites.size == 0:
            return
        rank_members(sites, state.order, False)
        batch.size = 0
        for rank in range(sites.size):
            site, scouting = state.order[rank], _is_scout(state, rank)
            for _ in range(1 if scouting else state.recruits[rank]):
                if scouting:
                    state.sample(state.rng, batch.genomes[batch.size])
                else:
                    _forage(state, site, batch.genomes[batch.size])
                batch.size += 1

    @staticmethod
    @kernel
    def tell(state: BeesState) -> int:
        sites, batch, row = state.population, state.batch, 0
        if sites.size == 0:
            copy_population(batch, sites)
            return GENERATION_END
        for rank in range(sites.size):
            site = state.order[rank]
            if _is_scout(state, rank):
                state.log.abandoned += state.recruits[rank] > 0
                copy_member(batch, row, sites, site)
                state.patches[site], state.stagnant_cycles[site] = state.first_patch, 0
                row += 1
                continue
            state.stagnant_cycles[site] += 1
            for _ in range(state.recruits[rank]):
                if is_better(batch, row, sites, site):
                    copy_member(batch, row, sites, site)
                    state.stagnant_cycles[site] = 0
                row += 1
            state.patches[site] *= state.shrink if state.stagnant_cycles[site] else 1.0
        state.log.patch = state.patches[state.order[0]]
        return GENERATION_END

    def logged(self, state: BeesState) -> BeesLog:
        return state.log


@inline
def _is_scout(state: BeesState, rank: int) -> bool:
    exhausted = state.stagnant_cycles[state.order[rank]] >= state.patience
    return bool(state.recruits[rank] == 0 or exhausted)


@inline
def _forage(state: BeesState, site: int, point: Array) -> None:
    centre, box, patch = state.population.genomes[site], state.box, state.patches[site]
    fill_uniform(state.rng, point)
    for gene in range(len(point)):
        point[gene] = centre[gene] + (point[gene] - 0.5) * patch * (box.high[gene] - box.low[gene])
    repair_point(box, point, centre)
