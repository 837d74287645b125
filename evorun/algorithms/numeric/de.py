"""Differential evolution, DE/rand/1/bin (Storn and Price 1997)."""

from typing import Annotated

from pydantic import Field

from evorun.compiled import Array, inline, kernel
from evorun.encodings.reals import Box, Reals, reflect_into_bounds
from evorun.engine.interfaces import GENERATION_END, Algorithm, AlgorithmState, Task
from evorun.engine.population import copy_member, is_better
from evorun.engine.random import WORD_BITS, Stream, below, has_bit, random_mask
from evorun.settings import PopulationSize, Positive, Probability


class DEState(AlgorithmState):
    box: Box
    weight: float
    crossover_rate: float


class DifferentialEvolution(Algorithm):
    population: Annotated[PopulationSize, Field(ge=4)]
    weight: Annotated[Positive, Field(le=2)]
    crossover_rate: Probability

    @property
    def generation_size(self) -> int:
        return self.population

    def init(self, task: Task) -> DEState:
        assert isinstance(task.space, Reals)
        return DEState(
            rng=task.rng,
            batch=task.starting_batch(self.population),
            population=task.population(self.population),
            box=task.space.box,
            weight=self.weight,
            crossover_rate=self.crossover_rate,
        )

    @staticmethod
    @kernel
    def ask(state: DEState) -> None:
        genomes, box, weight = state.population.genomes, state.box, state.weight
        for target in range(state.population.size):
            base, plus, minus = pick_three_others(state.rng, state.population.size, target)
            trial = state.batch.genomes[target]
            for gene in range(len(trial)):
                mutant = genomes[base, gene] + weight * (genomes[plus, gene] - genomes[minus, gene])
                trial[gene] = reflect_into_bounds(box, gene, mutant)
            binomial_crossover(state.rng, genomes[target], trial, state.crossover_rate)

    @staticmethod
    @kernel
    def tell(state: DEState) -> int:
        batch, population = state.batch, state.population
        for member in range(batch.size):
            # A trial wins ties, so that the population drifts across plateaus.
            if not is_better(population, member, batch, member):
                copy_member(batch, member, population, member)
        population.size = batch.size
        return GENERATION_END


@inline
def pick_three_others(rng: Stream, size: int, target: int) -> tuple[int, int, int]:
    while True:
        a, b, c = below(rng, size), below(rng, size), below(rng, size)
        if (a != target) & (b != target) & (c != target) & (a != b) & (a != c) & (b != c):
            return a, b, c


@inline
def binomial_crossover(rng: Stream, parent: Array, mutant: Array, rate: float) -> None:
    """Keep each of the mutant's genes with this probability, and one of them for certain."""
    certain = below(rng, len(mutant))
    kept = mutant[certain]
    for start in range(0, len(mutant), WORD_BITS):
        old, new = parent[start : start + WORD_BITS], mutant[start : start + WORD_BITS]
        mask = random_mask(rng, rate, len(new))
        for gene in range(len(new)):
            new[gene] = new[gene] if has_bit(mask, gene) else old[gene]
    mutant[certain] = kept
