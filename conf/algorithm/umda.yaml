plugin:
  target: evorun.algorithms.distribution.univariate:Univariate
  summary: Univariate marginal distribution algorithm (Mühlenbein and Paass 1996)
  genomes: [bits]
  migrates: true

population: 100
selected_share: 0.5  # the best members, whose bit frequencies become the model
learning_rate: 1.0
