plugin:
  target: evorun.gp.algorithms.cartesian:CartesianGP
  summary: Cartesian genetic programming (Miller and Thomson 2000)
  genomes: [cartesian]
  operators: [mutation]

children: 4
steps_per_generation: 100
# Start afresh after this many evaluations without a gain of 2%; 0 never does.
# null is 300,000 where all the functions are gates, and 10,000 otherwise.
restart_after: null
