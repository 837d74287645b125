plugin:
  target: evorun.algorithms.tours.chained:ChainedSearch
  summary: Chained (iterated) local search (Martin, Otto and Felten 1991)
  genomes: [permutation]
  needs: [distances]
  operators: [local_search]
  prefers: {local_search: three_opt}

kicks: null  # in a generation, which is one evaluation; null is half the cities, up to 10,000
walk: 30  # random steps to neighbours between the cuts of a kick
