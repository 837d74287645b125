plugin:
  target: evorun.encodings.reals:RealCode
  summary: Real vectors, as they are
  spaces: [reals]
  genomes: [reals]
  prefers: {selection: tournament, crossover: sbx, mutation: gaussian}

# A gene that leaves its bounds: reflect, clip, or midpoint (between the bound and its parent).
repair: null  # null is reflect, but clip for nsga2
