plugin:
  target: evorun.algorithms.numeric.ep:EvolutionaryProgramming
  summary: Fast evolutionary programming, with Cauchy steps (Yao, Liu and Lin 1999)
  genomes: [reals]
  migrates: true

population: 100
mutation: cauchy  # or gaussian
opponents: 10  # q, in the tournament among parents and offspring
initial_step: 0.1
least_step: 1.0e-4
step_unit: range  # steps are shares of each gene's range; or absolute
