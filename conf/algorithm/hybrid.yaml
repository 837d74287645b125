plugin:
  target: evorun.neuro.algorithms.hybrid:Hybrid
  summary: Evolve a network's weights, then train the best
  genomes: [reals]
  needs: [examples]
  prefers: {encoding: network}
  operators: [selection, crossover, mutation]

population: 50
replacement: generational  # or steady_state, crowding, plus
elites: 2
crowding_window: 20
sharing_radius: 0.0
restart_after: 0
switch_after: 10  # generations
switch_gain: 0.01
trained: 3  # members
epochs: 50  # for each of them in a generation, by encoding.trainer
