plugin:
  target: evorun.algorithms.staged.auto:Staged
  summary: Local searches, surrogate models and CMA-ES, in stages that fit the problem and the budget
  genomes: [reals]

stages: null
batch: null
