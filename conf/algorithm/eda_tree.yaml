plugin:
  target: evorun.algorithms.distribution.tree:DependencyTree
  summary: Estimation of distribution with a dependency tree (Baluja and Davies 1997)
  genomes: [bits]
  migrates: true

population: 500
selected_share: 0.5  # the best members, from which the tree is learnt
