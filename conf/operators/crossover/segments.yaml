plugin:
  target: evorun.operators.forms.linear:Segments
  summary: Exchange any two stretches of instructions
  genomes: [linear]

probability: 0.5
longest: 8  # instructions
