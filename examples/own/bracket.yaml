problem:
  name: python
  function: model.py:cost
  variables:
    width: {low: 20, high: 120}
    thickness: {low: 1, high: 40, log: true}
    bolts: {low: 2, high: 12, type: int}
    material: {choices: [steel, aluminium, oak]}
termination: {evaluations: 10000}
