plugin:
  target: evorun.encodings.bit_codes:BinaryCode
  summary: Plain binary numbers
  spaces: [reals, integers, categories]
  genomes: [bits]
  prefers: {selection: tournament, crossover: two_point, mutation: bit_flip}
  automatic: false

bits: 16  # for each real; a whole number takes as many as its range needs
