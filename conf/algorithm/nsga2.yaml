plugin:
  target: evorun.algorithms.genetic.nsga2:NSGA2
  summary: NSGA-II, for multi-objective problems (Deb et al. 2002)
  operators: [crossover, mutation]
  prefers: {mutation: polynomial, repair: clip}
  several_objectives: true

population: 100
