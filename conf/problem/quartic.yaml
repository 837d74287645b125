plugin:
  target: evorun.problems.functions.unimodal:NoisyQuartic
  summary: Weighted fourth powers plus noise, in [-1.28, 1.28]
  spaces: [reals]
  prefers: {algorithm: auto}

dimension: 30
shift: true  # move the optimum off centre; false is the textbook form
rotate: false  # rotate the function about its optimum
instance: 1  # picks the shift and the rotation
bounds: null  # [low, high] in place of the usual box
