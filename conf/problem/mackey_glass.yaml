plugin:
  target: evorun.problems.learning.series:MackeyGlass
  summary: Forecast a chaotic series (Mackey and Glass 1977)
  spaces: [models]
  offers: [examples, arithmetic]
  prefers: {algorithm: epnet_lm}

delay: 17
start: 118  # the time of the first row
lags: [0, 6, 12, 18]
step: 6
horizons: [90]  # further ones to test, by feeding forecasts back
split: [500, 0, 500]  # train, validation and test in time order
functions: null  # for programs; null is [add, sub, mul, div, square, sqrt, pow, exp, log, sin, cos]
definitions: null  # your own functions of a, b and c, such as {bell: exp(-a**2)}
# Models are compared by their error times their size to this power. null is 6 / n, where n counts
# the validation rows, or the training rows if there are none.
size_penalty: null
