plugin:
  target: evorun.algorithms.local.hill_climbing:HillClimbing
  summary: Stochastic hill climbing with restarts
  genomes: [bits, reals, permutation]

steps: 1000  # moves in a logged generation
# Restart after this many moves without an improvement; 0 never does.
# null is 100 times the length, and for long permutations its square.
restart_after: null
