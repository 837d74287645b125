plugin:
  target: evorun.gp.operators.cartesian:SingleActive
  summary: Change genes until an active one has changed
  genomes: [cartesian]

rate: 1.0  # for each genome
