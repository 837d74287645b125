plugin:
  target: evorun.algorithms.random_search:RandomSearch
  summary: Uniform random search, the baseline (Brooks 1958)
  migrates: true

population: 100  # samples in a generation
