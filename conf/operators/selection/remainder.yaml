plugin:
  target: evorun.operators.selection.remainder:Remainder
  summary: The whole part of the expected copies, and a draw for the fraction

scaling: raw  # or window, sigma, linear
scaling_factor: 2.0  # sigma: deviations below the mean; linear: copies of the best
