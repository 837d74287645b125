plugin:
  target: evorun.algorithms.distribution.tree:DependencyTree
  summary: Learns a tree of dependencies between bits (Baluja and Davies 1997)
  genomes: [bits]
  migrates: true

population: 500
selected_share: 0.5  # the best members, from which the tree is learnt
