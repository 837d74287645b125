plugin:
  target: evorun_example.rotate:Rotate
  summary: Move the first gene to the end
  genomes: [bits, permutation]

rate: 0.1  # for each genome
