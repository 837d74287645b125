plugin:
  target: evorun.algorithms.tours.ants:AntSystem
  summary: Ant System (Dorigo 1992)
  genomes: [permutation]
  needs: [distances]

population: null  # ants; null is one for each city, up to 100
candidates: 20  # the length of each city's candidate list; only these edges carry pheromone
pheromone_weight: 1.0  # alpha, the exponent of an edge's pheromone
distance_weight: 3.0  # beta, the exponent of 1 / its length
evaporation: 0.5  # rho
