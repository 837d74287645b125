plugin:
  target: evorun.gp.operators.linear:Segments
  summary: Exchange any two stretches of instructions
  genomes: [linear]

probability: 0.5
longest: 8  # instructions
