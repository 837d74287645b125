plugin:
  target: evorun.algorithms.genetic.ga:GeneticAlgorithm
  summary: Genetic algorithm (Holland 1975)
  operators: [selection, crossover, mutation]

population: 100
elites: 2  # the best members, kept in place of the worst children
# Start afresh after this many generations without a gain; 0 never does.
# null is 4 times the length for permutations, and 0 otherwise.
restart_after: null
