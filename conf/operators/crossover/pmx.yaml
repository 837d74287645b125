plugin:
  target: evorun.operators.crossover.pmx:PartiallyMapped
  summary: Partially mapped crossover, which keeps items' places
  genomes: [permutation]

probability: 0.5
