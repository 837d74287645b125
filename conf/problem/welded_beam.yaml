plugin:
  target: evorun.problems.designs:WeldedBeam
  summary: The cheapest welded beam that bears its load
  spaces: [reals]
  prefers: {algorithm: auto}
