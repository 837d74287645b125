plugin:
  target: evorun.operators.forms.rules:RuleEdit
  summary: Add, remove, move or change a rule
  genomes: [rules]

rate: 0.8  # for each genome
