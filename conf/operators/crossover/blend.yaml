plugin:
  target: evorun.operators.crossover.blend:Blend
  summary: Draw each gene from round the parents' interval (BLX-alpha)
  genomes: [reals]

probability: 0.9
alpha: 0.5  # how far past the interval, as a share of its width
