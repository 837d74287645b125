plugin:
  target: evorun.engine.interfaces:Encoding
  summary: Finite-state machines, as they are
  spaces: [machine]
  genomes: [machine]
  prefers: {selection: tournament, crossover: none, mutation: machine_edit}
