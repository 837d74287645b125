plugin:
  target: evorun.algorithms.staged.auto:LocalStages
  summary: Quasi-Newton search on finite differences, with constraints and restarts (Powell 1978)
  genomes: [reals]
  prefers: {encoding: reals}

stages: [sqp]
batch: null  # designs proposed at a time; null proposes as few as make the most of each evaluation
