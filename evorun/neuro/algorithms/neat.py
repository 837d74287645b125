"""NEAT (Stanley and Miikkulainen 2002): networks grow from none hidden, protected by species."""

import numpy as np

from evorun.algorithms.bases import PopulationMethod
from evorun.compiled import Array, State, Struct, inline, kernel
from evorun.engine.interfaces import GENERATION_END, AlgorithmState, Task
from evorun.engine.population import copy_score, has_failed, is_better, rank_members
from evorun.engine.random import below, uniform
from evorun.neuro.algorithms.neat_operators import (
    Mutator,
    compatibility_distance,
    copy_links,
    cross,
    mutate,
)
from evorun.neuro.encodings.whole import WIDTH, LinkGenes
from evorun.settings import Count, NonNegative, Positive, Probability

# A species of more than this keeps its best unchanged.
CHAMPION_SIZE = 5
INTERSPECIES_CHANCE = 0.001


class _Log(State):
    species: int = 0


class Species(State):
    """NEAT's species, as arrays by their numbers. A number with no members is free."""

    representatives: Array
    sizes: Array
    best_costs: Array
    stagnant_generations: Array
    # By member.
    of: Array


class _Settings(Struct):
    threshold: float
    weight_factor: float
    survivors: float
    crossover: float
    patience: int
    mutator: Mutator
    # Scratch: by species, and by member.
    shares: Array
    ranked: Array
    parents: Array


class NEATState(AlgorithmState):
    """The population and its species."""

    species: Species
    settings: _Settings
    log: _Log


@kernel
def speciate(state: NEATState) -> None:
    """Each member joins the first species whose representative is near, or founds one."""
    species, group, settings = state.species, state.population, state.settings
    alive = species.sizes > 0
    species.sizes.fill(0)
    for member in settings.ranked:
        genome, free, chosen = group.genomes[member], -1, -1
        for number in range(len(alive)):
            if not alive[number]:
                free = number if free < 0 else free
            elif (
                compatibility_distance(
                    genome, species.representatives[number], settings.weight_factor
                )
                < settings.threshold
            ):
                chosen = number
                break
        if chosen < 0:
            chosen, alive[free], species.best_costs[free] = free, True, np.inf
            copy_links(genome, species.representatives[free])
        if species.sizes[chosen] == 0:
            cost = group.costs[member, 0]
            species.stagnant_generations[chosen] += 1
            if cost < species.best_costs[chosen]:
                species.stagnant_generations[chosen] = 0
            species.best_costs[chosen] = min(species.best_costs[chosen], cost)
        species.of[member] = chosen
        species.sizes[chosen] += 1
    state.log.species = int(np.count_nonzero(species.sizes))


@kernel
def share_fitness(state: NEATState) -> float:
    """Explicit fitness sharing: a species earns its members' mean fitness, here by rank."""
    species, settings, group = state.species, state.settings, state.population
    settings.shares.fill(0.0)
    for rank, member in enumerate(settings.ranked):
        number = species.of[member]
        if (
            species.stagnant_generations[number] < settings.patience
            or number == species.of[settings.ranked[0]]
        ):
            fitness = 1e-9 if has_failed(group, member) else (1.0 - rank / group.size) ** 2
            settings.shares[number] += fitness / species.sizes[number]
    return float(settings.shares.sum())


@inline
def _breed(state: NEATState, number: int, first: int, last: int) -> None:
    species = state.species
    settings = state.settings
    group = state.population
    rng = state.rng
    count = 0
    for member in settings.ranked:
        settings.parents[count] = member
        count += species.of[member] == number
    copy_links(group.genomes[settings.parents[below(rng, count)]], species.representatives[number])
    fittest = 1 + int(settings.survivors * count)
    for child in range(first, last):
        genome = state.batch.genomes[child]
        one = settings.parents[below(rng, min(fittest, count))]
        other = settings.parents[below(rng, min(fittest, count))]
        if child == first and (count > CHAMPION_SIZE or settings.parents[0] == settings.ranked[0]):
            copy_links(group.genomes[settings.parents[0]], genome)
            continue
        other = below(rng, group.size) if uniform(rng) < INTERSPECIES_CHANCE else other
        crossed = uniform(rng) < settings.crossover
        one, other = (
            (other, one) if crossed and is_better(group, other, group, one) else (one, other)
        )
        copy_links(group.genomes[one], genome)
        if crossed:
            cross(rng, genome, group.genomes[other])
        mutate(settings.mutator, rng, genome)


class NEAT(PopulationMethod):
    """Neuroevolution of augmenting topologies, for feed-forward networks."""

    threshold: Positive
    weight_factor: NonNegative
    survivors: Probability
    crossover: Probability
    patience: Count
    weight_chance: Probability
    weight_step: Positive
    link_chance: Probability
    node_chance: Probability

    @property
    def genomes_held(self) -> int:
        return 4 * self.population

    def init(self, task: Task) -> NEATState:
        assert isinstance(task.space, LinkGenes)
        size, most_species = self.population, 2 * self.population
        mutator = Mutator(
            shape=task.space.shape,
            weight_chance=self.weight_chance,
            weight_step=self.weight_step,
            link_chance=self.link_chance,
            node_chance=self.node_chance,
            gene=np.zeros(WIDTH),
        )
        return NEATState(
            rng=task.rng,
            batch=task.starting_batch(size),
            population=task.population(size),
            species=Species(
                representatives=np.zeros((most_species, task.space.length)),
                sizes=np.zeros(most_species, np.int64),
                best_costs=np.zeros(most_species),
                stagnant_generations=np.zeros(most_species, np.int64),
                of=np.zeros(size, np.int64),
            ),
            settings=_Settings(
                threshold=self.threshold,
                weight_factor=self.weight_factor,
                survivors=self.survivors,
                crossover=self.crossover,
                patience=self.patience,
                mutator=mutator,
                shares=np.zeros(most_species),
                ranked=np.zeros(size, np.int64),
                parents=np.zeros(size + 1, np.int64),
            ),
            log=_Log(),
        )

    @staticmethod
    @kernel
    def ask(state: NEATState) -> None:
        if state.population.size == 0:
            return
        rank_members(state.population, state.settings.ranked, False)
        total, earned, first = share_fitness(state), 0.0, 0
        for number, share in enumerate(state.settings.shares):
            if share:
                earned += share
                last = min(state.batch.size, int(state.batch.size * earned / total + 0.5))
                _breed(state, number, first, last)
                first = last

    @staticmethod
    @kernel
    def tell(state: NEATState) -> int:
        for member in range(state.batch.size):
            copy_links(state.batch.genomes[member], state.population.genomes[member])
            copy_score(state.batch, member, state.population, member)
        state.population.size = state.batch.size
        rank_members(state.population, state.settings.ranked, False)
        speciate(state)
        return GENERATION_END

    def logged(self, state: NEATState) -> Struct:
        return state.log
