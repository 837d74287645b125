plugin:
  target: evorun_example.can:Can
  summary: The can that holds a volume with the least metal
  spaces: [reals]
  prefers: {algorithm: de}

volume: 330.0  # in cubic centimetres
