plugin:
  target: evorun.problems.functions:Griewank
  summary: A wide bowl with coupled ripples, in [-600, 600]
  spaces: [reals]
  prefers: {algorithm: de}

dimension: 30
shift: true  # move the optimum off centre; false is the textbook form
instance: 1  # picks the shift
