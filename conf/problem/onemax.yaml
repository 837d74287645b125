plugin:
  target: evorun.problems.onemax:OneMax
  summary: Maximise the number of ones
  spaces: [bits]
  prefers: {algorithm: ga}

bits: 100
