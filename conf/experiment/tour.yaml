# A genetic algorithm finds a short tour of 50 random cities.
problem: tsp
algorithm: ga
