plugin:
  target: evorun.problems.functions:Ackley
  summary: A rippled funnel in a near-flat plain, in [-32, 32]
  spaces: [reals]
  prefers: {algorithm: de}

dimension: 30
shift: true  # move the optimum off centre; false is the textbook form
instance: 1  # picks the shift
