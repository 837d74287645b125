plugin:
  target: evorun.encodings.bit_codes:GrayCode
  summary: Gray code, in which neighbours differ in one bit
  spaces: [reals, integers, categories]
  genomes: [bits]
  prefers: {selection: tournament, crossover: two_point, mutation: bit_flip}

bits: 16  # for each real; a whole number takes as many as its range needs
