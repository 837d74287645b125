plugin:
  target: evorun.algorithms.local.sa:SimulatedAnnealing
  summary: Simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983)
  genomes: [bits, reals, permutation]

steps: 1000  # moves in a logged generation
cooling: geometric  # or linear, inverse, logarithmic
start_temperature: null  # null is the mean change in cost over the first 100 moves
final_temperature: null  # null is the start times 1e-10 (reals), 1e-3 (permutations) or 1e-2 (bits)
horizon: null  # evaluations to cool over; null is the run's budget at its start
