plugin:
  target: evorun.gp.operators.tree_mutation:Point
  summary: Replace one node
  genomes: [tree]

rate: 0.3  # for each genome
