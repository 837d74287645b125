plugin:
  target: evorun.operators.mutation.reordering:Insertion
  summary: Move one item to another place
  genomes: [permutation]

rate: 0.5  # for each genome
