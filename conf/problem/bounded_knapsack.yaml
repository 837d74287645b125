plugin:
  target: evorun.problems.knapsack:BoundedKnapsack
  summary: The knapsack with several copies of each item
  spaces: [integers]
  prefers: {algorithm: ga}

copies: 5
values: []  # your own items, with their weights
weights: []
capacity: null  # null is half of the total weight
# With no lists, values and weights are drawn from 1 to 100:
items: 100
instance: 1
