plugin:
  target: evorun.problems.nk:NKLandscape
  summary: A random landscape, rugged in proportion to k
  spaces: [bits]
  prefers: {algorithm: ga}

bits: 50
k: 4  # how many other bits each bit's contribution depends on
neighbours: adjacent  # or random
instance: 1
