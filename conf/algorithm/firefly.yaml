plugin:
  target: evorun.algorithms.swarm.firefly:Firefly
  summary: The firefly algorithm (Yang 2009)
  genomes: [reals]
  migrates: true

population: 25  # a generation takes time in proportion to its square
attraction: 0.5  # beta_0, the attraction at distance 0
absorption: 1.0  # gamma; squared distances run from 0 to 1
randomness: 0.3  # alpha, as a share of each range
final_randomness: 1.0e-6
horizon: null  # evaluations that the schedule takes; null is the run's budget at its start
