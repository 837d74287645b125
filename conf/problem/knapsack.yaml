plugin:
  target: evorun.problems.knapsack:Knapsack
  summary: The most value within a weight limit, taking each item or not
  spaces: [bits]
  prefers: {algorithm: ga}

values: []  # your own items, with their weights
weights: []
capacity: null  # null is half of the total weight
# With no lists, values and weights are drawn from 1 to 100:
items: 100
instance: 1
