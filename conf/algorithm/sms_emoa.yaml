plugin:
  target: evorun.algorithms.genetic.sms_emoa:SMSEMOA
  summary: SMS-EMOA, for three or more objectives (Beume et al. 2007)
  operators: [crossover, mutation]
  prefers: {mutation: polynomial, repair: clip}
  operator_settings: {sbx: {probability: 1.0, distribution_index: 20}}
  several_objectives: true

population: null  # null is the square root of the budget, up to 120
archive: null  # the most points in the reported front; null is 300
surrogate: null  # generations on a model before each real one; null is 20 if costly or within 2,000 evaluations
projection: null  # move offspring on to a model of the equalities; null is true
redraw: 0.2  # the share of offspring in which one real variable is drawn anew
