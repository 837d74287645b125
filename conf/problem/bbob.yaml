plugin:
  target: evorun.problems.bbob:BBOB
  summary: The 24 BBOB functions, as the distance from the optimal value (needs the bbob extra)
  spaces: [reals]
  prefers: {algorithm: auto}

function: 1  # 1 to 24
instance: 1
dimension: 10
