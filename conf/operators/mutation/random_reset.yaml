plugin:
  target: evorun.operators.mutation.random_reset:RandomReset
  summary: Give each gene another value with probability rate
  genomes: [integers, categories]

rate: null  # for each gene; null is 1 / length
