plugin:
  target: evorun.algorithms.genetic.threaded:ThreadedGA
  summary: A genetic algorithm over whole rule lists (Smith 1980)
  genomes: [rules]
  needs: [classes]
  operators: [selection, crossover, mutation]
  migrates: true

population: 200
replacement: generational  # or steady_state, crowding, plus
elites: 2
crowding_window: 20
sharing_radius: 0.0
restart_after: 300  # generations without a gain; 0 never starts afresh
