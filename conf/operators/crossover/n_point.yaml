plugin:
  target: evorun.operators.crossover.cut_points:NPoint
  summary: Swap every second piece between n random cuts
  genomes: [bits, reals, integers, categories]

probability: 0.9
points: 4
