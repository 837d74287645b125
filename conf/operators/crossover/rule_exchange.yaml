plugin:
  target: evorun.operators.forms.rules:RuleExchange
  summary: Exchange the ends of two rule lists
  genomes: [rules]

probability: 0.5
