plugin:
  target: evorun.engine.interfaces:Encoding
  summary: Real vectors, as they are
  spaces: [reals]
  genomes: [reals]
  prefers: {selection: tournament, crossover: sbx, mutation: gaussian}
