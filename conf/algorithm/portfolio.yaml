plugin:
  target: evorun.algorithms.numeric.portfolio:Portfolio
  summary: Restarted CMA-ES with line scans of each new best
  genomes: [reals]

population: null  # of the first search; null is 4 + 3 ln(length)
sigma: 0.2  # the first step size, as a share of each range
active: true  # learn from the worst samples too
diagonal: null  # adapt only each gene's own scale; null does so above 100 genes
restarts: ipop  # double the population each time; bipop adds small searches between; or none
