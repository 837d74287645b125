plugin:
  target: evorun.operators.selection.tournament:Tournament
  summary: The best of a few members drawn at random

size: null  # null is 3, and 7 for programs
