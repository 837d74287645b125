plugin:
  target: evorun.neuro.encodings.whole:LinkCode
  summary: NEAT's link genes
  spaces: [models, controllers]
  automatic: false
  genomes: [links]
  prefers: {algorithm: neat}

max_hidden: 20
max_new_connections: 100
activation: tanh  # or logistic, relu, identity, step, spiking
