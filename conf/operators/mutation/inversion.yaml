plugin:
  target: evorun.operators.mutation.inversion:Inversion
  summary: Reverse a random segment
  genomes: [permutation]

rate: 0.5  # for each genome
