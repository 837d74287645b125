plugin:
  target: evorun.problems.learning.puzzles:Multiplexer
  summary: The data bit that the address bits point to
  spaces: [models]
  offers: [examples, classes]
  prefers: {algorithm: gp}

bits: 11  # 3, 6, 11, 20, 37 or 70; the last two are sampled
functions: null  # for programs; null is [and, or, not, if]
definitions: null  # your own functions of a, b and c, such as {bell: exp(-a**2)}
# Models are compared by their error times their size to this power.
size_penalty: 0.0
