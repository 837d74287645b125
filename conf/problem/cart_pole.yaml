plugin:
  target: evorun.problems.agents.cart_pole:CartPole
  summary: Balance one or two poles on a cart
  spaces: [controllers]
  offers: [episodes]
  prefers: {algorithm: neat}

poles: 2
steps: 100000  # of 0.02 s
