plugin:
  target: evorun.operators.selection.ranking:LinearRanking
  summary: Shares that fall linearly with rank

pressure: 2.0  # the best member's expected copies, from 1 to 2
