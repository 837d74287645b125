plugin:
  target: evorun.operators.selection.sus:StochasticUniversal
  summary: Stochastic universal sampling, with evenly spaced pointers

scaling: raw  # or window, sigma, linear
scaling_factor: 2.0  # sigma: deviations below the mean; linear: copies of the best
