plugin:
  target: evorun.problems.antenna.tree:WireTree
  summary: An antenna as moves, turns and branches (Hornby, Lohn and Linden 2011)
  spaces: [reals]
  genomes: [tree]
  needs: [wires]
  prefers: {algorithm: gp, selection: tournament, crossover: subtree, mutation: mixed}

max_wires: 12
max_size: 61
max_depth: 30
initialisation: full
initial_depth: 10
