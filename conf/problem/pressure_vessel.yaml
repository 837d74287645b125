plugin:
  target: evorun.problems.designs:PressureVessel
  summary: The cheapest tank of a given volume, from standard plates
  spaces: [reals]
  prefers: {algorithm: auto}
