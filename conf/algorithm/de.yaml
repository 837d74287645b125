plugin:
  target: evorun.algorithms.numeric.de:DifferentialEvolution
  summary: Differential evolution (Storn and Price 1997)
  genomes: [reals]
  migrates: true

population: 100  # NP
strategy: rand/1  # or rand/2, best/1, best/2, current-to-best/1, rand-to-best/1
crossover: binomial  # or exponential
weight: 0.5  # F, the scale of the difference vector
crossover_rate: 0.9  # CR, each gene's probability of coming from the mutant
