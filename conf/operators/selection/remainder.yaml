plugin:
  target: evorun.operators.selection.remainder:Remainder
  summary: The whole part of the expected copies, and a draw for the fraction
