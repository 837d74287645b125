plugin:
  target: evorun.algorithms.staged.auto:LocalStages
  summary: Trust-region search on radial basis functions, for the smallest budgets (Wild et al. 2008)
  genomes: [reals]
  prefers: {encoding: reals}

stages: [rbf]
batch: null  # designs proposed at a time; null proposes as few as make the most of each evaluation
