plugin:
  target: evorun.operators.tours.local_search:LocalSearch
  summary: Or-opt, which is 2-opt and moves of segments of up to three cities
  genomes: [permutation]
  needs: [distances]

moves: or_opt
neighbours: 8  # the cities that a new edge may lead to
