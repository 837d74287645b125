plugin:
  target: evorun.operators.crossover.edge:EdgeRecombination
  summary: Edge recombination, which keeps items' neighbours
  genomes: [permutation]

probability: 0.5
