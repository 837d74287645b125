plugin:
  target: evorun.problems.learning.puzzles:TwoSpiral
  summary: Tell two intertwined spirals apart
  spaces: [models]
  offers: [examples, arithmetic, classes]
  prefers: {algorithm: epnet_lm}

functions: null  # for programs; null is [add, sub, mul, div, square, sqrt, pow, exp, log, sin, cos]
definitions: null  # your own functions of a, b and c, such as {bell: exp(-a**2)}
# Models are compared by their error times their size to this power.
size_penalty: 0.0
