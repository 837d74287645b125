plugin:
  target: evorun.algorithms.local.tabu:TabuSearch
  summary: Tabu search (Glover 1986)
  genomes: [bits, reals, permutation]

steps: 1000  # evaluations in a logged generation
candidates: null  # neighbours tried for each move; null is twice the length, up to 200
tenure: null  # moves for which a change is tabu, at least; null is a quarter of the length, up to 10
