# Yao, Liu and Lin (1999): on functions with many local optima, Cauchy steps beat Gaussian ones.
sweep:
  problem: [rastrigin, ackley, schwefel]
  algorithm: [fep, ep]
problem: {dimension: 30, shift: false}
# The paper's settings. It gives no least step, though its results depend on having one.
algorithm: {population: 100, opponents: 10, step_unit: absolute, initial_step: 3, least_step: 0.001}
termination: {generations: 5000}
repeats: 15
