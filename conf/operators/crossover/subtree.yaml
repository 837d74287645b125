plugin:
  target: evorun.gp.operators.tree_crossover:SubtreeCrossover
  summary: Exchange two subtrees (Koza 1992)
  genomes: [tree]

probability: 0.9
function_share: 0.9  # of the points; the rest are leaves
size_bias: 0.5  # a function is a point in proportion to its subtree's size to the minus this
