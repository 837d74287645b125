plugin:
  target: evorun.neuro.encodings.cellular:CellularCode
  summary: A tree of cell divisions (Gruau 1994)
  spaces: [models]
  automatic: false
  genomes: [tree]
  prefers: {algorithm: gp, selection: tournament, crossover: subtree, mutation: mixed}

hidden: 10  # at most
activation: tanh  # or logistic, relu, identity, step, spiking
max_size: 30
max_depth: 12
initialisation: ramped
initial_depth: 4
scored_on: validation  # or train
trainer: lm  # backprop, rprop or lm
epochs: 20  # of training, before each evaluation
weight_decay: null  # null is 1 for classes and 0.01 for numbers; 0 and 0.001 without validation
size_weight: 0.0  # each connection adds this to the error
speed_weight: 0.0  # and each epoch that training took
objectives: [error]  # with size or speed too, for nsga2
