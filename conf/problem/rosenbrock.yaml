plugin:
  target: evorun.problems.functions:Rosenbrock
  summary: A curved, narrow valley, in [-30, 30]
  spaces: [reals]
  prefers: {algorithm: de}

dimension: 30
shift: true  # move the optimum off centre; false is the textbook form
instance: 1  # picks the shift
