# evorun examples/experiment.yaml
problem: {name: tsp, file: stops.csv}  # a path is relative to this file
algorithm: {name: ga, population: 50}
operators:
  selection: tournament
  mutation: {rate: 0.3}
termination:
  generations: 500
  stagnation: 100
seed: 1
