plugin:
  target: evorun.operators.selection.ranking:Truncation
  summary: Only the best share of the members breed

share: 0.5
