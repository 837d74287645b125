plugin:
  target: evorun.operators.mutation.polynomial:Polynomial
  summary: Give each gene a polynomial step with probability rate
  genomes: [reals]

rate: null  # for each gene; null is 1 / length
distribution_index: 20  # eta_m; the larger, the smaller the steps
