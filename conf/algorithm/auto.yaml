plugin:
  target: evorun.algorithms.staged.auto:Staged
  summary: Local searches, surrogate models and CMA-ES, in stages that fit the problem and the budget
  genomes: [reals]
  prefers: {encoding: reals}

stages: null  # some of rbf, sqp, levenberg_marquardt, line_search, and cmaes or lq_cmaes; null chooses
batch: null  # designs proposed at a time; null proposes as few as make the most of each evaluation
# Of CMA-ES:
population: null  # lambda in the first search; null follows from the budget
sigma: 0.15  # the initial step size, as a share of each range
active: true  # active CMA: learn from the worst samples too
diagonal: null  # sep-CMA-ES: adapt only the variances; null does so above 100 genes
restarts: ipop  # double the population each time; bipop adds small searches between; or none
