problem:
  name: python
  function: noisy_valley.py:cost
  dimension: 2
  low: -5
  high: 5
  noisy: true
