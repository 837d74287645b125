plugin:
  target: evorun.engine.interfaces:Encoding
  summary: Bit strings, as they are
  spaces: [bits]
  genomes: [bits]
  prefers: {selection: tournament, crossover: uniform, mutation: bit_flip}
