plugin:
  target: evorun.algorithms.numeric.ep:EvolutionaryProgramming
  summary: Classical evolutionary programming (Fogel 1992)
  genomes: [reals]
  migrates: true

population: 100
mutation: gaussian  # or cauchy
opponents: 10  # q, in the tournament among parents and offspring
initial_step: 0.1
least_step: 1.0e-4
step_unit: range  # steps are shares of each gene's range; or absolute
