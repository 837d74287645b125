plugin:
  target: evorun.operators.crossover.cut_points:NPoint
  summary: Swap the piece between two random cuts
  genomes: [bits, reals, integers, categories]

probability: 0.9
points: 2
