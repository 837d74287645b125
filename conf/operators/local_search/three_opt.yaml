plugin:
  target: evorun.operators.tours.local_search:LocalSearch
  summary: The same, and move stretches of any length
  genomes: [permutation]
  needs: [distances]

moves: three_opt
neighbours: 8  # the cities that a new edge may lead to
