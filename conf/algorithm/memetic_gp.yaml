plugin:
  target: evorun.gp.algorithms.memetic:MemeticGP
  summary: Tree GP with fitted and snapped constants, in tiers of size
  genomes: [tree]
  needs: [arithmetic]

population: 200  # in tiers of 8
max_size: 56
max_depth: 30
initialisation: grow  # ramped, full, grow or uniform
iterations: 5  # of Levenberg-Marquardt for each child; 0 leaves only linear scaling
fitting_rows: 5000  # a larger table is sampled, for the search but not for validation
opening_every: 10  # generations after which parents come from one more tier; 0 opens all at once
restart_after: 300  # generations without a gain of 1%; 0 never starts afresh
