plugin:
  target: evorun.operators.mutation.bit_flip:BitFlip
  summary: Flip each bit with probability rate
  genomes: [bits]

rate: null  # for each bit; null is 1 / length
