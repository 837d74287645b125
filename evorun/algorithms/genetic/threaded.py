"""Linear GP, gene expression and the Pittsburgh system: the genetic algorithm, on all cores."""

from evorun.algorithms.genetic.ga import GeneticAlgorithm


class SharedGA(GeneticAlgorithm):
    @property
    def max_threads(self) -> int:
        return self.population
