plugin:
  target: evorun.neuro.encodings.whole:DirectCode
  summary: A network's connections and weights, as they are
  spaces: [models]
  automatic: false
  genomes: [network]
  prefers: {algorithm: epnet_lm}

max_hidden: 16
initial_hidden: [2, 8]  # fewest and most
density: 0.75  # the chance of each connection at the start
activation: tanh  # or logistic, relu, identity, step, spiking
scored_on: validation  # or train
