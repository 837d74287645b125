plugin:
  target: evorun.algorithms.genetic.threaded:ThreadedGA
  summary: Gene expression programming (Ferreira 2001)
  genomes: [karva]
  operators: [selection, crossover, mutation]
  migrates: true

population: 500
replacement: generational  # or steady_state, crowding, plus
elites: 2
crowding_window: 20
sharing_radius: 0.0
restart_after: 100  # generations without a gain; 0 never starts afresh
