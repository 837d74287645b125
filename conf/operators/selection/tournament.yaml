plugin:
  target: evorun.operators.selection.tournament:Tournament
  summary: The best of a few members drawn at random

size: 3
