plugin:
  target: evorun.operators.selection.roulette:Roulette
  summary: Roulette wheel, with independent draws in proportion to fitness

scaling: raw  # or window, sigma, linear
scaling_factor: 2.0  # sigma: deviations below the mean; linear: copies of the best
