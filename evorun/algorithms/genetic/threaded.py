"""Linear GP, gene expression and the Pittsburgh system: the genetic algorithm, on all cores."""

from evorun.algorithms.genetic.ga import GeneticAlgorithm


class ThreadedGA(GeneticAlgorithm):
    """A genetic algorithm whose evaluations are spread over the thread pool."""

    @property
    def max_threads(self) -> int:
        return self.population
