plugin:
  target: evorun.algorithms.swarm.cuckoo:CuckooSearch
  summary: Cuckoo search (Yang and Deb 2009)
  genomes: [reals]
  migrates: true

population: 25  # nests
eggs: 1  # in each nest
flight: levy  # or brownian
levy_exponent: 1.5
discovery: 0.25  # p_a, the share of the worst eggs that is replaced in each generation
step: 0.5  # the scale of a flight, as a share of each range
final_step: 1.0e-6
horizon: null  # evaluations that the schedule takes; null is the run's budget at its start
