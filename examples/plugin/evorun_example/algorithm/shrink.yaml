plugin:
  target: evorun_example.shrink:ShrinkingSearch
  summary: Samples round the best point, in a box that shrinks
  genomes: [reals]

samples: 20
factor: 0.95  # the box's width after each generation, as a share of the last
