plugin:
  target: evorun.operators.trees.mutation:Hoist
  summary: Keep only a subtree
  genomes: [tree]

rate: 0.3  # for each genome
