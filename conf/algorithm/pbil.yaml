plugin:
  target: evorun.algorithms.distribution.univariate:Univariate
  summary: Population-based incremental learning (Baluja 1994)
  genomes: [bits]
  migrates: true

population: 100
selected_share: 0.02  # the best members, towards which the model moves
learning_rate: 0.1
