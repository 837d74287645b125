plugin:
  target: evorun.algorithms.numeric.lshade:LShade
  summary: L-SHADE, adaptive DE with a shrinking population (Tanabe and Fukunaga 2014)
  genomes: [reals]

population: null  # at the start; null is 18 times the length, up to 2,000
memory: 6  # H, the remembered pairs of F and CR
archive_rate: 2.6  # r_arc, the replaced parents kept, as a multiple of the population
greediness: 0.11  # p, the share of the best that mutants move towards
horizon: null  # evaluations that the schedule takes; null is the run's budget at its start
