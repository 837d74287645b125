"""Differential evolution, DE/rand/1/bin (Storn and Price 1997)."""

from typing import Annotated

from pydantic import Field

from evorun.compiled import Word, inline, kernel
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
        rng, size = state.rng, state.population.size
        for target in range(size):
            donors = pick_three_others(rng, size, target)
            build_trial(state, target, donors, below(rng, state.batch.genomes.shape[1]))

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
def build_trial(state: DEState, target: int, donors: tuple[int, int, int], certain: int) -> None:
    """Binomial crossover of the target with the mutant, which gives one gene for certain."""
    genomes, trial, weight = state.population.genomes, state.batch.genomes[target], state.weight
    base, plus, minus = donors
    for start in range(0, len(trial), WORD_BITS):
        width = min(WORD_BITS, len(trial) - start)
        mutated = random_mask(state.rng, state.crossover_rate, width)
        if start <= certain < start + width:
            mutated |= Word(1) << Word(certain - start)
        for place in range(width):
            gene = Word(start + place)
            mutant = genomes[base, gene] + weight * (genomes[plus, gene] - genomes[minus, gene])
            mutant, own = reflect_into_bounds(state.box, gene, mutant), genomes[target, gene]
            trial[gene] = mutant if has_bit(mutated, place) else own
