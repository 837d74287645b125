plugin:
  target: evorun.operators.crossover.cut_points:OnePoint
  summary: Swap all that follows a random cut
  genomes: [bits, reals, integers, categories]

probability: 0.9
