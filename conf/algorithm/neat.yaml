plugin:
  target: evorun.neuro.algorithms.neat:NEAT
  summary: Neuroevolution of augmenting topologies (Stanley and Miikkulainen 2002)
  genomes: [links]

population: 150
threshold: 3.0  # delta_t: genomes at a smaller compatibility distance are of one species
weight_factor: 0.4  # c3, the factor of the weights' difference in that distance
survivors: 0.2  # the share of a species that breeds
crossover: 0.75
patience: 15  # generations without a gain after which a species stops breeding
weight_chance: 0.8
weight_step: 1.0
link_chance: 0.2
node_chance: 0.03
