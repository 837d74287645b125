plugin:
  target: evorun.algorithms.random_search:RandomSearch
  summary: Uniform random search, the baseline (Brooks 1958)
  migrates: true
  several_objectives: true

population: 100  # samples in a generation
archive: null  # the most points in the reported front, if multi-objective; null is 300
