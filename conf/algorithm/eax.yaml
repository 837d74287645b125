plugin:
  target: evorun.algorithms.tours.eax:EdgeAssembly
  summary: Genetic algorithm with edge assembly crossover (Nagata and Kobayashi 2013)
  genomes: [permutation]
  needs: [distances]
  operators: [local_search]
  prefers: {local_search: or_opt}

population: 300  # N_pop; a run's time is in proportion to it
children: 30  # N_ch, the offspring of each pair of parents
neighbours: 10  # the near cities through which a subtour may be merged with another
restarts: 0  # new populations to start after converging
