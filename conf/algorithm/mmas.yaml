plugin:
  target: evorun.algorithms.tours.ants:MaxMinAntSystem
  summary: MAX-MIN Ant System (Stuetzle and Hoos 2000)
  genomes: [permutation]
  needs: [distances]

population: null  # ants; null is one for each city, up to 100, or 25 with local search
candidates: 20  # the length of each city's candidate list; only these edges carry pheromone
pheromone_weight: 1.0  # alpha, the exponent of an edge's pheromone
distance_weight: 2.0  # beta, the exponent of 1 / its length
evaporation: null  # rho; null is 0.02, or 0.2 with local search
best_chance: 0.05  # p_best, that a converged colony builds the best tour; it sets the least pheromone
restart_after: 250  # stagnant generations before the pheromone is reset; 0 never resets it
