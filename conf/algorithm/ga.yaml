plugin:
  target: evorun.algorithms.genetic.ga:GeneticAlgorithm
  summary: Genetic algorithm (Holland 1975)
  operators: [selection, crossover, mutation]
  migrates: true

population: 100
replacement: generational  # or steady_state, crowding, plus
elites: 2  # generational: the best members, kept in place of the worst offspring
crowding_window: 20  # crowding: an offspring competes with the most similar of this many members
sharing_radius: 0.0  # members nearer than this share their fitness; distances run from 0 to 1
# Restart after this many generations without an improvement; 0 never does.
# null is 4 times the length for permutations, and 0 otherwise.
restart_after: null
