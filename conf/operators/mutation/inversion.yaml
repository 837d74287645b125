plugin:
  target: evorun.operators.mutation.reordering:Inversion
  summary: Reverse a random segment
  genomes: [permutation]

rate: 0.5  # for each genome
