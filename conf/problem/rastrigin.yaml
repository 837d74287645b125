plugin:
  target: evorun.problems.functions:Rastrigin
  summary: A bowl with a regular grid of wells, in [-5.12, 5.12]
  spaces: [reals]
  prefers: {algorithm: sa}

dimension: 30
shift: true  # move the optimum off centre; false is the textbook form
instance: 1  # picks the shift
