plugin:
  target: evorun.gp.operators.tree_mutation:Hoist
  summary: Keep only a subtree
  genomes: [tree]

rate: 0.3  # for each genome
