plugin:
  target: evorun.operators.crossover.one_point:OnePoint
  summary: Swap all that follows a random cut
  genomes: [bits, reals]

probability: 0.9
