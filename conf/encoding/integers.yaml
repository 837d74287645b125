plugin:
  target: evorun.engine.interfaces:Encoding
  summary: Whole numbers, as they are
  spaces: [integers]
  genomes: [integers]
  prefers: {selection: tournament, crossover: uniform, mutation: random_reset}
