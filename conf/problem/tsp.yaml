plugin:
  target: evorun.problems.tsp.problem:TravellingSalesman
  summary: The shortest tour of a TSPLIB file, a table of stops or random cities
  spaces: [permutation]
  prefers: {algorithm: sa}

file: null  # a TSPLIB file, or a table of coordinates with optional names
# With no file, cities are placed at random in a square:
cities: 50
instance: 1
