plugin:
  target: evorun.problems.functions:Schwefel
  summary: Deep wells far apart (Schwefel 2.26), in [-500, 500]
  spaces: [reals]
  prefers: {algorithm: sa}

dimension: 30
shift: true  # move the optimum off centre; false is the textbook form
instance: 1  # picks the shift
