plugin:
  target: evorun.operators.crossover.sbx:SimulatedBinary
  summary: Simulated binary crossover
  genomes: [reals]

probability: 0.9
distribution_index: 2  # eta_c; the larger, the nearer offspring stay to their parents
