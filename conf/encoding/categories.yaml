plugin:
  target: evorun.engine.interfaces:Encoding
  summary: Unordered categories, as they are
  spaces: [categories]
  genomes: [categories]
  prefers: {selection: tournament, crossover: uniform, mutation: random_reset}
