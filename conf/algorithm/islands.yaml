plugin:
  target: evorun.algorithms.genetic.islands:Islands
  summary: Island model of another method, with migration (Cohoon et al. 1987)
  wraps: true

# Choose the method with algorithm.method=de, and set it as in algorithm.method.population=50.
method: {name: ga}
islands: 4
topology: ring  # each island sends to the next; with full, to all
migrants: 2  # the best members, whose copies replace a neighbour's worst
migrate_every: 20  # generations
regroup_every: 0  # generations between random redistributions of all members; 0 never does
extinct_after: 0  # stagnant generations before an island restarts; 0 never does
