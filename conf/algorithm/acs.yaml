plugin:
  target: evorun.algorithms.tours.ants:AntColonySystem
  summary: Ant Colony System (Dorigo and Gambardella 1997)
  genomes: [permutation]
  needs: [distances]

population: 10  # ants
candidates: 20  # the nearest cities, whose roads carry pheromone
pheromone_weight: 1.0  # the exponent of a road's pheromone
distance_weight: 2.0  # the exponent of 1 / its length
evaporation: 0.1  # on the best tour, as it is marked
greed: 0.9  # q0, the chance of taking the most attractive road
wear: 0.1  # how far an ant takes a road back to its first pheromone
