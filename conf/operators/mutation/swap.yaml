plugin:
  target: evorun.operators.mutation.reordering:Swap
  summary: Exchange two items
  genomes: [permutation]

rate: 0.5  # for each genome
