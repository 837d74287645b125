plugin:
  target: evorun.gp.algorithms.prototype:ProbabilisticGP
  summary: PIPE, with trees sampled from a learnt prototype tree (Salustowicz and Schmidhuber 1997)
  genomes: [tree]

population: 1000
max_size: 60
max_depth: 8
selected: 0.02  # the share of the population that is learnt from
learning_rate: 0.5
forgetting: 0.02  # each generation, the chances move this far back to the grammar's weights
restart_after: 10  # generations without a gain; 0 never starts afresh
# Productions, such as ["E -> E + T : 2", "E -> T", "T -> x * T", "T -> constant"]. The first
# names the start. null allows all that problem.functions does.
grammar: null
