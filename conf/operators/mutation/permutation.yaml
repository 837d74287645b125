plugin:
  target: evorun.gp.operators.tree_mutation:Permutation
  summary: Exchange a function's operands
  genomes: [tree]

rate: 0.3  # for each genome
