plugin:
  target: evorun.rules.encoding:RuleCode
  summary: An ordered list of IF-THEN rules
  spaces: [models, rules]
  genomes: [rules]
  automatic: false
  prefers: {algorithm: pittsburgh, selection: tournament, crossover: rule_exchange, mutation: rule_edit}

max_rules: null  # beside the default rule; null is 19 with validation rows, and 80 without
