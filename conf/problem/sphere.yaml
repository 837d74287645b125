plugin:
  target: evorun.problems.functions:Sphere
  summary: A sum of squares, in [-100, 100]
  spaces: [reals]
  prefers: {algorithm: de}

dimension: 30
shift: true  # move the optimum off centre; false is the textbook form
instance: 1  # picks the shift
