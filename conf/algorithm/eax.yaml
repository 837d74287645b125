plugin:
  target: evorun.algorithms.tours.eax:EdgeAssembly
  summary: Genetic algorithm with edge assembly crossover (Nagata and Kobayashi 2013)
  genomes: [permutation]
  needs: [distances]
  operators: [local_search]
  prefers: {local_search: or_opt}

population: 300  # the time is in proportion; 100 is often a few hundredths of a percent off
children: 30  # of each pair
neighbours: 10  # the cities to which a loop may be joined
restarts: 0  # new populations to start after converging
