plugin:
  target: evorun.operators.tours.local_search:LocalSearch
  summary: The same, and move up to three cities elsewhere
  genomes: [permutation]
  needs: [distances]

moves: or_opt
neighbours: 8  # the cities that a new edge may lead to
