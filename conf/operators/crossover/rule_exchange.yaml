plugin:
  target: evorun.rules.operators.rule_lists:RuleExchange
  summary: Exchange the ends of two rule lists
  genomes: [rules]

probability: 0.5
