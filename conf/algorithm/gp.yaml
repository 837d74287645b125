plugin:
  target: evorun.gp.algorithms.gp:GeneticProgramming
  summary: Tree genetic programming (Koza 1992)
  genomes: [tree]
  operators: [selection, crossover, mutation]
  migrates: true

population: 1000
# null takes the encoding's: see 'evorun list tree'.
max_size: null
max_depth: null
initialisation: null  # ramped, full, grow or uniform
defined_functions: null
parsimony: 0.0  # in selection, each node adds this to a tree's cost
tarpeian: 0.0  # the chance that a tree above the mean size fails unevaluated
sample_rows: null  # score each generation on about this many rows, drawn afresh
lazy_tournaments: false  # evaluate only the contestants of the next tournaments
replacement: generational  # or steady_state, crowding, plus
elites: 2
crowding_window: 20
sharing_radius: 0.0
restart_after: 100  # generations without a gain; 0 never starts afresh
