plugin:
  target: evorun.operators.trees.mutation:Shrink
  summary: Replace a subtree by a leaf
  genomes: [tree]

rate: 0.3  # for each genome
