# evorun's own gate, with an entry or more for each family of problems.
# After a deliberate change: evorun check tests/regression.yaml --update
checks:
  de solves the sphere:
    experiment:
      problem: {name: sphere, dimension: 10}
      algorithm: de
      termination: {evaluations: 40000}
      repeats: 5
    threshold: 1e-8
  ga on rastrigin:
    experiment: {problem: rastrigin, algorithm: ga, termination.evaluations: 30000, repeats: 20}
    baseline: statistical
  ga solves onemax:
    experiment: {problem: onemax, algorithm: ga, termination.target: 100, repeats: 20}
    metric: evaluations
    threshold: 5000
    baseline: statistical
  eda_tree learns linkage:
    experiment: {experiment: linkage, repeats: 10}
    success_rate: 0.8
  # Whole numbers throughout, so that every processor gives the same runs.
  random search on the royal road:
    experiment: {problem: royal_road, algorithm: random, termination.evaluations: 2000, repeats: 3}
    baseline: exact
  ga on the knapsack:
    experiment: {problem: knapsack, algorithm: ga, termination.evaluations: 5000, repeats: 20}
    baseline: statistical
  ga on a tour:
    experiment: {problem: tsp, algorithm: ga, termination.evaluations: 20000, repeats: 20}
    baseline: statistical
  the default solves a rotated ellipsoid:
    experiment: {problem: bbob, problem.function: 10, termination.target: 1e-8, repeats: 15}
    metric: evaluations
    threshold: 1000
    baseline: statistical
  nsga2 on zdt1:
    experiment: {problem: zdt, repeats: 5}
    threshold: 0.868
  eax on 400 cities:
    experiment: {problem: tsp, problem.cities: 400, algorithm.population: 30, repeats: 15}
    baseline: statistical
  mmas on 50 cities:
    experiment: {problem: tsp, algorithm: mmas, termination.evaluations: 20000, repeats: 15}
    baseline: statistical
  the welded beam:
    experiment: {problem: welded_beam, termination.evaluations: 300, repeats: 5}
    threshold: 1.7266
  the default recovers a law:
    experiment: {problem: formula, problem.expression: a*exp(-b/2)+c, problem.ranges: [1, 5], repeats: 5}
    threshold: 0
  graph_gp on 4-bit parity:
    experiment: {problem: parity, problem.bits: 4, algorithm: graph_gp, repeats: 20}
    metric: evaluations
    baseline: statistical
  xcs on the 11-bit multiplexer:
    experiment: {problem: multiplexer, algorithm: xcs, repeats: 10}
    metric: evaluations
    threshold: 60
  epnet_lm on Mackey-Glass:
    experiment: {problem: mackey_glass, termination.evaluations: 100, repeats: 3}
    threshold: 0.02
  neat on two poles:
    experiment: {problem: cart_pole, problem.steps: 5000, repeats: 5}
    threshold: 5000
  a yagi:
    experiment: {problem: antenna, problem.preset: yagi, termination.evaluations: 2000}
    threshold: 0
