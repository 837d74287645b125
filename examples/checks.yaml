checks:
  de solves the sphere:
    experiment: {problem: sphere, algorithm: de, termination.target: 1e-6, repeats: 10}
    success_rate: 0.9
  the delivery round gets no longer:
    experiment: experiment.yaml
    baseline: exact
  ga on rastrigin gets no worse:
    experiment: {problem: rastrigin, algorithm: ga, termination.evaluations: 10000, repeats: 15}
    baseline: statistical
