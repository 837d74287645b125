plugin:
  target: evorun.neuro.encodings.structure:MatrixCode
  summary: A bit for each connection of a network (Miller, Todd and Hegde 1989)
  spaces: [models]
  automatic: false
  genomes: [bits]
  prefers: {selection: tournament, crossover: uniform, mutation: bit_flip}

hidden: 6  # at most
activation: tanh  # or logistic, relu, identity, step, spiking
select_inputs: false  # whether each input has a bit of its own
scored_on: validation  # or train
trainer: lm  # backprop, rprop or lm
epochs: 20  # of training, before each evaluation
weight_decay: null  # null is 1 for classes and 0.01 for numbers; 0 and 0.001 without validation
size_weight: 0.0  # each connection adds this to the error
speed_weight: 0.0  # and each epoch that training took
objectives: [error]  # with size or speed too, for nsga2
