plugin:
  target: evorun.gp.operators.tree_mutation:Mixed
  summary: One of the five mutations of trees
  genomes: [tree]

rate: 0.3  # for each genome
depth: 3  # of a new subtree
function_share: 0.5  # of the points; the rest are leaves
size_bias: 0.5  # a function is a point in proportion to its subtree's size to the minus this
