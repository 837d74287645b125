plugin:
  target: evorun.gp.algorithms.memetic:MemeticGP
  summary: Symbolic regression by tree GP with fitted constants
  genomes: [tree]
  needs: [arithmetic]

population: 200  # in size classes of 8 members
max_size: 56
max_depth: 30
initialisation: grow  # ramped, full, grow or uniform
iterations: 5  # of Levenberg-Marquardt for each child; 0 leaves only linear scaling
fitting_rows: 5000  # a larger table is sampled, for the search but not for validation
opening_every: 10  # generations until parents come from one more size class; 0 opens all at once
restart_after: 300  # generations without a gain of 1%; 0 never starts afresh
