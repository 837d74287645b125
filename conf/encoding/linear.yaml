plugin:
  target: evorun.gp.genomes.linear:LinearCode
  summary: Register programs (Brameier and Banzhaf 2007)
  spaces: [models]
  genomes: [linear]
  automatic: false
  prefers: {algorithm: linear_gp, selection: tournament, crossover: segments, mutation: instruction}

max_length: 60  # instructions
initial_length: 10  # at most
registers: 4  # and one more for each output past the first
