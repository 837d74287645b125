plugin:
  target: evorun.algorithms.genetic.dpe:DynamicEncoding
  summary: Bit-coded genes whose range zooms in (Schraudolph and Belew 1992)
  genomes: [reals]

population: 100
bits: 6  # for each gene
smoothing: 0.05  # how fast the shares of the halves follow the population
threshold: 0.9  # the share at which a gene zooms
