plugin:
  target: evorun.operators.tours.local_search:LocalSearch
  summary: 2-opt, which reverses segments of a tour until none shortens it
  genomes: [permutation]
  needs: [distances]

moves: two_opt
neighbours: 8  # the cities that a new edge may lead to
