plugin:
  target: evorun.algorithms.tours.ants:AntSystem
  summary: Ant System (Dorigo 1992)
  genomes: [permutation]
  needs: [distances]

population: null  # ants; null is one for each city, up to 100
candidates: 20  # the nearest cities, whose roads carry pheromone
pheromone_weight: 1.0  # the exponent of a road's pheromone
distance_weight: 3.0  # the exponent of 1 / its length
evaporation: 0.5
