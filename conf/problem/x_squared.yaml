plugin:
  target: evorun.problems.x_squared:XSquared
  summary: Maximise the square of a binary number
  spaces: [bits]
  prefers: {algorithm: ga}

bits: 5
