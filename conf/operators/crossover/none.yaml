plugin:
  target: evorun.operators.crossover.none:NoCrossover
  summary: No crossover

probability: 0.0
