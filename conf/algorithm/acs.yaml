plugin:
  target: evorun.algorithms.tours.ants:AntColonySystem
  summary: Ant Colony System (Dorigo and Gambardella 1997)
  genomes: [permutation]
  needs: [distances]

population: 10  # ants
candidates: 20  # the length of each city's candidate list; only these edges carry pheromone
pheromone_weight: 1.0  # alpha, the exponent of an edge's pheromone
distance_weight: 2.0  # beta, the exponent of 1 / its length
evaporation: 0.1  # rho, in the global update of the best tour's edges
greed: 0.9  # q0, the probability of taking the edge of the greatest weight
wear: 0.1  # xi, the local update: how far an ant moves an edge back to its initial pheromone
