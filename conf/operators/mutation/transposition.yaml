plugin:
  target: evorun.gp.operators.karva:Transposition
  summary: Change symbols, and move stretches and genes
  genomes: [karva]

rate: 0.02  # for each symbol
# For each genome: the chance that a stretch is copied into a head, or to a root; or a gene moved first.
insertion: 0.1
root: 0.1
gene: 0.1
