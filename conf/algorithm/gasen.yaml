plugin:
  target: evorun.algorithms.genetic.ga:GeneticAlgorithm
  summary: Select an ensemble from trained networks (Zhou, Wu and Tang 2002)
  genomes: [bits]
  needs: [examples]
  prefers: {encoding: subset}
  operators: [selection, crossover, mutation]

population: 40
replacement: generational  # or steady_state, crowding, plus
elites: 2
crowding_window: 20
sharing_radius: 0.0
restart_after: 0
