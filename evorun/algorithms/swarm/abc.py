"""The artificial bee colony (Karaboga 2005): employed bees, onlookers and a scout in each cycle.

Onlookers that chose the same source fly in successive batches, so each sees what the last found.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.compiled import Array, Routine, Scratch, State, Word, inline, kernel
from evorun.encodings.reals import repair_point, repaired
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Space, Task
from evorun.engine.population import (
    Population,
    copy_genes,
    copy_member,
    copy_population,
    copy_score,
    is_better,
)
from evorun.engine.random import halves, next_word, uniform
from evorun.operators.selection.roulette import spin
from evorun.settings import Count, PopulationSize, Real

STARTING, EMPLOYED, ONLOOKING, SCOUTING = range(4)


class ColonyLog(State):
    """The log row: the food sources that each phase of the cycle improved, or replaced."""

    employed: int = 0
    onlookers: int = 0
    scouts: int = 0


class ColonyState(BoxState):
    """The food sources, and the phase that the cycle has reached."""

    sample: Routine
    limit: int
    # NaN for Karaboga's random step on one coordinate.
    fixed_step: float
    phase: int = STARTING
    failures: Array
    # The source of each row of the batch, and the bees that each source still awaits.
    sources: Array
    awaited: Array
    # The one gene in which each row differs from its source.
    changed: Array
    fitnesses: Scratch[Array]
    log: ColonyLog


class BeeColony(PopulationMethod):
    """The artificial bee colony algorithm, ABC."""

    population: Annotated[PopulationSize, Field(ge=2)]
    limit: Count | None
    fixed_step: Real | None

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(limit=self.population * space.length)

    @property
    def generation_size(self) -> int:
        return 2 * self.population

    def init(self, task: Task) -> ColonyState:
        return ColonyState.extending(
            self.box_state(task),
            sample=task.sampler(),
            limit=self.limit or 1,
            fixed_step=np.nan if self.fixed_step is None else self.fixed_step,
            failures=np.zeros(self.population, np.int64),
            sources=np.zeros(self.population, np.int64),
            awaited=np.zeros(self.population, np.int64),
            changed=np.zeros(self.population, Word),
            fitnesses=np.zeros(self.population),
            log=ColonyLog(),
        )

    @staticmethod
    @kernel
    def ask(state: ColonyState) -> None:
        if state.phase == SCOUTING:
            state.sample(state.rng, state.batch.genomes[0])
        elif state.phase != STARTING:
            for row in range(state.batch.size):
                visit(state, row)

    @staticmethod
    @kernel
    def tell(state: ColonyState) -> int:
        batch, log = state.batch, state.log
        if state.phase == STARTING:
            copy_population(batch, state.population)
        elif state.phase == SCOUTING:
            copy_member(batch, 0, state.population, state.sources[0])
            state.failures[state.sources[0]], log.scouts = 0, 1
        elif state.phase == EMPLOYED:
            log.employed, log.onlookers, log.scouts = _select_greedily(state), 0, 0
            _recruit_onlookers(state)
            return MID_GENERATION
        else:
            log.onlookers += _select_greedily(state)
            if _send_waiting_bees(state) or _send_scout(state):
                return MID_GENERATION
        state.phase, batch.size = EMPLOYED, state.population.size
        for source in range(batch.size):
            state.sources[source] = source
        return GENERATION_END

    def logged(self, state: ColonyState) -> ColonyLog:
        return state.log


@inline
def visit(state: ColonyState, row: int) -> None:
    """v = x + φ (x - another source)."""
    genomes, source, candidate = (
        state.population.genomes,
        state.sources[row],
        state.batch.genomes[row],
    )
    first, second = halves(next_word(state.rng))
    other = int(first * (state.population.size - 1))
    own, partner = genomes[Word(source)], genomes[Word(other + (other >= source))]
    if np.isnan(state.fixed_step):
        copy_genes(own, candidate)
        gene = state.changed[row] = Word(second * len(own))
        value = own[gene] + (2.0 * uniform(state.rng) - 1.0) * (own[gene] - partner[gene])
        candidate[gene] = repaired(state.box, gene, value, own[gene])
    else:
        for place in range(len(own)):
            candidate[place] = own[place] + state.fixed_step * (own[place] - partner[place])
        repair_point(state.box, candidate, own)


@inline
def _select_greedily(state: ColonyState) -> int:
    batch, sources, improved = state.batch, state.population, 0
    for row in range(batch.size):
        source, gene = Word(state.sources[row]), state.changed[row]
        state.failures[source] += 1
        if is_better(batch, row, sources, source):
            if np.isnan(state.fixed_step):
                sources.genomes[source, gene] = batch.genomes[row, gene]
                copy_score(batch, row, sources, source)
            else:
                copy_member(batch, row, sources, source)
            state.failures[source] = 0
            improved += 1
    return improved


@kernel
def measure_fitness(sources: Population, fitnesses: Array) -> None:
    """Karaboga's fitness of a cost f: 1 / (1 + f), or 1 + |f| below 0. Feasible ones first."""
    least = sources.violations.min()
    for source in range(len(fitnesses)):
        cost = min(1e300, max(-1e300, sources.costs[source, 0]))
        fitness = 1.0 / (1.0 + cost) if cost >= 0 else 1.0 - cost
        fitnesses[source] = fitness * (sources.violations[source] == least)


@inline
def _recruit_onlookers(state: ColonyState) -> None:
    measure_fitness(state.population, state.fitnesses)
    spin(state.rng, state.fitnesses, state.sources)
    for bee in range(len(state.sources)):
        state.awaited[Word(state.sources[bee])] += 1
    for source in range(len(state.sources)):
        state.sources[source] = source
    state.phase = ONLOOKING
    _send_waiting_bees(state)


@inline
def _send_waiting_bees(state: ColonyState) -> bool:
    """Keep, of the last batch's sources, those that still await a bee."""
    kept = 0
    for row in range(state.batch.size):
        source = Word(state.sources[row])
        wanted = state.awaited[source] > 0
        state.sources[Word(kept)] = source
        state.awaited[source] -= wanted
        kept += wanted
    state.batch.size = kept
    return kept > 0


@inline
def _send_scout(state: ColonyState) -> bool:
    source = state.failures.argmax()
    if state.failures[source] < state.limit:
        return False
    state.phase, state.batch.size, state.sources[0] = SCOUTING, 1, source
    return True
