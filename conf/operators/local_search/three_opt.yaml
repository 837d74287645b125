plugin:
  target: evorun.operators.tours.local_search:LocalSearch
  summary: 3-opt, which is 2-opt and moves of segments of any length
  genomes: [permutation]
  needs: [distances]

moves: three_opt
neighbours: 8  # the cities that a new edge may lead to
