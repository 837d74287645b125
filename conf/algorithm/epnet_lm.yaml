plugin:
  target: evorun.neuro.algorithms.epnet:EPNet
  summary: EPNet with Levenberg-Marquardt as its trainer
  genomes: [network]

population: 20
trainer: lm  # backprop, rprop or lm
epochs: 20  # for each child
final_epochs: 20  # on the training and validation rows, at the horizon
weight_decay: null  # null is 1 for classes and 0.01 for numbers; 0 and 0.001 without validation
success_gain: 0.02  # the fall in error that counts as a success
annealing_steps: 10  # at each of five temperatures
most_nodes: 1  # deleted or split at once
most_connections: 3  # deleted or added at once
training_rows: 10000  # a larger table is sampled
