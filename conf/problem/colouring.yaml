plugin:
  target: evorun.problems.colouring:Colouring
  summary: Colour a random graph with the fewest conflicting edges
  spaces: [categories]
  prefers: {algorithm: ga}

nodes: 50
edges: 100  # drawn at random, with repeats, so that a perfect colouring exists
colours: 3
instance: 1
