plugin:
  target: evorun.neuro.encodings.weights:BitWeights
  summary: The weights of a fixed network, in Gray code
  spaces: [models, controllers]
  genomes: [bits]
  automatic: false
  prefers: {selection: tournament, crossover: uniform, mutation: bit_flip}

bits: 8  # for each weight
hidden: [4]  # the width of each layer
shortcuts: false  # whether each layer reads all the earlier ones
activation: tanh  # or logistic, relu, identity, step, spiking
weight_range: 5.0
trainer: backprop  # backprop, rprop or lm
epochs: 0  # of training, before each evaluation
weight_decay: null  # null is 1 for classes and 0.01 for numbers; 0 and 0.001 without validation
size_weight: 0.0  # each connection adds this to the error
speed_weight: 0.0  # and each epoch that training took
objectives: [error]  # with size or speed too, for nsga2
