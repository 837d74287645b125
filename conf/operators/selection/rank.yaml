plugin:
  target: evorun.operators.selection.ranking:LinearRanking
  summary: Linear ranking, with probabilities that fall with rank

pressure: 2.0  # the best member's expected copies, from 1 to 2
