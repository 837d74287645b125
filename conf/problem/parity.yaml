plugin:
  target: evorun.problems.learning.puzzles:Parity
  summary: Whether the count of ones is even
  spaces: [models]
  offers: [examples, classes]
  prefers: {algorithm: gp}

bits: 5
even: true
functions: null  # for programs; null is [and, or, nand, nor]
definitions: null  # your own functions of a, b and c, such as {bell: exp(-a**2)}
# Models are compared by their error times their size to this power.
size_penalty: 0.0
