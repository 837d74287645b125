plugin:
  target: evorun.gp.genomes.cartesian:CartesianCode
  summary: Graphs with shared nodes (Miller and Thomson 2000)
  spaces: [models]
  genomes: [cartesian]
  automatic: false
  prefers: {algorithm: graph_gp, selection: tournament, crossover: none, mutation: single_active}

nodes: null  # null is 50, and 200 where all the functions are gates
