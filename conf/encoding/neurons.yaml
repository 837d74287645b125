plugin:
  target: evorun.neuro.encodings.neurons:NeuronCode
  summary: Each neuron's activation as an expression (Alvarez 2002)
  spaces: [models]
  automatic: false
  genomes: [tree]
  prefers: {algorithm: gp, selection: tournament, crossover: subtree, mutation: mixed}

hidden: 3
max_size: 25
max_depth: 10
initialisation: ramped
initial_depth: 3
