plugin:
  target: evorun.engine.interfaces:Encoding
  summary: Orderings, as they are
  spaces: [permutation]
  genomes: [permutation]
  prefers: {selection: tournament, crossover: order, mutation: inversion}
