plugin:
  target: evorun.gp.genomes.tree_code:TreeCode
  summary: Typed syntax trees (Koza 1992)
  spaces: [models]
  genomes: [tree]
  prefers: {algorithm: gp, selection: tournament, crossover: subtree, mutation: mixed}

max_size: null  # nodes in each tree; null is 150, and 30 with defined functions
max_depth: 17
initialisation: ramped  # or full, grow, uniform
initial_depth: 6
defined_functions: null  # null is 2 for parity, and 0 otherwise
function_arguments: 2
