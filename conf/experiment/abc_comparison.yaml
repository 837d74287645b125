# Karaboga and Akay (2009): the bee colony against plain DE and PSO.
sweep:
  problem: [sphere, rosenbrock, rastrigin, griewank, ackley, schwefel]
  algorithm:
    # A colony of 50 bees has 25 food sources.
    - {name: abc, population: 25}
    - {name: de, population: 50, weight: 0.5, crossover_rate: 0.9}
    - {name: pso, population: 50, topology: global, variant: inertia, inertia: 0.6, cognitive: 1.8, social: 1.8}
problem: {dimension: 30, shift: false}
# As in the paper, an error below 1e-12 counts as none.
termination: {evaluations: 500000, target: 1.0e-12}
repeats: 15
