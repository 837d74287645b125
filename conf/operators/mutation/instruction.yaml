plugin:
  target: evorun.gp.operators.linear:Instruction
  summary: Insert, delete or change an effective instruction
  genomes: [linear]

rate: 0.8  # for each genome
