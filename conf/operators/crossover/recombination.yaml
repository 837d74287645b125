plugin:
  target: evorun.gp.operators.karva:Recombination
  summary: One-point, two-point or gene recombination
  genomes: [karva]

probability: 0.7
