plugin:
  target: evorun.operators.trees.mutation:Point
  summary: Replace one node
  genomes: [tree]

rate: 0.3  # for each genome
