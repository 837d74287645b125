plugin:
  target: evorun.operators.selection.remainder:Remainder
  summary: Remainder stochastic sampling

scaling: raw  # or window, sigma, linear
scaling_factor: 2.0  # sigma: deviations below the mean; linear: copies of the best
