plugin:
  target: evorun.operators.crossover.uniform:Uniform
  summary: Swap each gene with probability one half
  genomes: [bits, reals, integers, categories]

probability: 0.9
