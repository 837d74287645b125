plugin:
  target: evorun.rules.operators.rule_lists:RuleEdit
  summary: Add, remove, move or change a rule
  genomes: [rules]

rate: 0.8  # for each genome
