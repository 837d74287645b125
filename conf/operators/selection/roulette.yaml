plugin:
  target: evorun.operators.selection.roulette:Roulette
  summary: Independent draws in proportion to fitness
