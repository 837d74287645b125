plugin:
  target: evorun.algorithms.genetic.adaptive_ga:AdaptiveGA
  summary: Genetic algorithm with adaptive rates (Srinivas and Patnaik 1994)
  operators: [selection, crossover, mutation]
  migrates: true

max_mutation_rate: 0.5  # for parents at or below the mean; operators.mutation.rate is the least
# The rest are as for ga.
population: 100
replacement: generational
elites: 2
crowding_window: 20
sharing_radius: 0.0
restart_after: null
