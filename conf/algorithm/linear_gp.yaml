plugin:
  target: evorun.algorithms.genetic.threaded:ThreadedGA
  summary: Linear genetic programming (Brameier and Banzhaf 2007)
  genomes: [linear]
  operators: [selection, crossover, mutation]
  migrates: true

population: 500
replacement: generational  # or steady_state, crowding, plus
elites: 2
crowding_window: 20
sharing_radius: 0.0
restart_after: 25  # generations without a gain; 0 never starts afresh
