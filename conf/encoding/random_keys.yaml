plugin:
  target: evorun.encodings.random_keys:RandomKeys
  summary: A real key for each item, sorted into an order (Bean 1994)
  spaces: [permutation]
  genomes: [reals]
  prefers: {selection: tournament, crossover: uniform, mutation: gaussian}

# A gene that leaves its bounds: reflect, clip, or midpoint (between the bound and its parent).
repair: null  # null is reflect, but clip for nsga2
