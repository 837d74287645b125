plugin:
  target: evorun.operators.mutation.segment:Segment
  summary: Draw a short run of genes afresh, or shuffle it in a permutation
  genomes: [bits, reals, integers, categories, permutation]

rate: 0.3  # for each genome
length: 4
