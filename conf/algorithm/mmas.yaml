plugin:
  target: evorun.algorithms.tours.ants:MaxMinAntSystem
  summary: MAX-MIN Ant System (Stuetzle and Hoos 2000)
  genomes: [permutation]
  needs: [distances]

population: null  # ants; null is one for each city, up to 100, or 25 with local search
candidates: 20  # the nearest cities, whose roads carry pheromone
pheromone_weight: 1.0  # the exponent of a road's pheromone
distance_weight: 2.0  # the exponent of 1 / its length
evaporation: null  # null is 0.02, or 0.2 with local search
best_chance: 0.05  # that converged trails give the best tour; it sets their lower limit
restart_after: 250  # generations without a gain before the trails are reset; 0 never does
