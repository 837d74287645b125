plugin:
  target: evorun.operators.crossover.sbx:SimulatedBinary
  summary: Simulated binary crossover
  genomes: [reals]

probability: 0.9
distribution_index: 2  # the larger, the nearer children stay to their parents
