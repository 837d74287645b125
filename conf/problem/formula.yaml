plugin:
  target: evorun.problems.learning.formula:Formula
  summary: Recover an expression from data drawn from it
  spaces: [models]
  offers: [examples, arithmetic]
  prefers: {algorithm: memetic_gp}

expression: x**4 + x**3 + x**2 + x
ranges: null  # [low, high] for all variables, or {x: [0, 1], y: [1, 5]}; null is [-1, 1]
rows: 500
noise: 0.0  # Gaussian, as a share of the values' standard deviation
split: [0.6, 0.2, 0.2]  # train, validation and test, as fractions or counts of rows
instance: 0  # seeds the data
functions: null  # for programs; null is [add, sub, mul, div, square, sqrt, pow, exp, log, sin, cos]
definitions: null  # your own functions of a, b and c, such as {bell: exp(-a**2)}
# Models are compared by their error times their size to this power. null is 6 / n, where n counts
# the validation rows, or the training rows if there are none.
size_penalty: null
