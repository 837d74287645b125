plugin:
  target: evorun.neuro.encodings.structure:LayerCode
  summary: The number of layers of a network, and their widths
  spaces: [models]
  automatic: false
  genomes: [reals]
  prefers: {selection: tournament, crossover: sbx, mutation: gaussian}

layers: 2  # at most
widest: 6
activations: [tanh]
skips: false  # whether a layer may read any earlier one
select_inputs: false  # whether each input has a gene of its own
scored_on: validation  # or train
trainer: lm  # backprop, rprop or lm
epochs: 20  # of training, before each evaluation
weight_decay: null  # null is 1 for classes and 0.01 for numbers; 0 and 0.001 without validation
size_weight: 0.0  # each connection adds this to the error
speed_weight: 0.0  # and each epoch that training took
objectives: [error]  # with size or speed too, for nsga2
repair: null  # as for reals
