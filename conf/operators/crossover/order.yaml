plugin:
  target: evorun.operators.crossover.order:Order
  summary: Order crossover (OX), which keeps items' relative order
  genomes: [permutation]

probability: 0.5
