plugin:
  target: evorun.rules.operators.machines:MachineEdit
  summary: Fogel's five mutations of a machine
  genomes: [machine]

rate: 1.0  # for each genome
