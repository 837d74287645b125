plugin:
  target: evorun.algorithms.staged.auto:LocalStages
  summary: Least squares on residuals, with restarts (Levenberg 1944; Marquardt 1963)
  genomes: [reals]
  prefers: {encoding: reals}

stages: [levenberg_marquardt, sqp]  # sqp takes over where the residuals stay large
batch: null  # designs proposed at a time; null proposes as few as make the most of each evaluation
