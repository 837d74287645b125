plugin:
  target: evorun.gp.operators.tree_mutation:Shrink
  summary: Replace a subtree by a leaf
  genomes: [tree]

rate: 0.3  # for each genome
