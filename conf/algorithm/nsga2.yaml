plugin:
  target: evorun.algorithms.genetic.nsga2:NSGA2
  summary: NSGA-II, for multi-objective problems (Deb et al. 2002)
  operators: [crossover, mutation]
  prefers: {mutation: polynomial, repair: clip}
  several_objectives: true

population: null  # null is the square root of the budget, up to 100
archive: null  # the most points in the reported front; null is 300, or the population if that is 100 or more
surrogate: null  # generations on a model before each real one; null is 20 if costly or within 2,000 evaluations
projection: null  # move offspring on to a model of the equalities; null is true
