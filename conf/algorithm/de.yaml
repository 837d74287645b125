plugin:
  target: evorun.algorithms.numeric.de:DifferentialEvolution
  summary: Differential evolution, rand/1/bin (Storn and Price 1997)
  genomes: [reals]

population: 100  # at least 4
weight: 0.5  # F, the scale of the difference vector
crossover_rate: 0.9  # CR, each gene's chance of coming from the mutant
