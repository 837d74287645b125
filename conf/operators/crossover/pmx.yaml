plugin:
  target: evorun.operators.crossover.pmx:PartiallyMapped
  summary: Partially mapped crossover (PMX), which keeps items' positions
  genomes: [permutation]

probability: 0.5
