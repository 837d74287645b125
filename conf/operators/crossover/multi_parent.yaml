plugin:
  target: evorun.operators.crossover.cut_points:Diagonal
  summary: Diagonal crossover, with a piece from each of several parents
  genomes: [bits, reals, integers, categories]

probability: 0.9
parents: 3
