plugin:
  target: evorun.gp.operators.linear:Homologous
  summary: Exchange the instructions between the same two places
  genomes: [linear]

probability: 0.5
longest: 1000  # instructions
