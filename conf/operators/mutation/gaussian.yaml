plugin:
  target: evorun.operators.mutation.gaussian:Gaussian
  summary: Add normal noise to each gene with probability rate
  genomes: [reals]

rate: null  # for each gene; null is 1 / length
scale: 0.1  # the noise's standard deviation, as a share of the gene's range
