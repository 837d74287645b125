plugin:
  target: evorun.operators.crossover.order:Order
  summary: Keep a segment, and take the rest in the other parent's order
  genomes: [permutation]

probability: 0.5
