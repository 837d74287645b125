plugin:
  target: evorun.algorithms.numeric.cmaes:CovarianceAdaptation
  summary: CMA-ES with the active update and restarts (Hansen and Ostermeier 2001)
  genomes: [reals]

population: null  # lambda in the first search; null is 4 + 3 ln(length)
sigma: 0.2  # the initial step size, as a share of each range
active: true  # active CMA: learn from the worst samples too
diagonal: null  # sep-CMA-ES: adapt only the variances; null does so above 100 genes
restarts: ipop  # double the population each time; bipop adds small searches between; or none
