problem:
  name: command
  command: [python3, simulator.py]
  timeout: 2
  variables:
    height: {low: 5, high: 60}
    length: {low: 20, high: 150}
    thickness: {low: 0.3, high: 3}
    gap: {low: 0.5, high: 8}
    base: {low: 1, high: 10}
    airflow: {low: 0.5, high: 6}
    fins: {low: 4, high: 40, type: int}
    rows: {low: 1, high: 4, type: int}
    material: {choices: [aluminium, copper]}
algorithm: {batch: 4}
termination: {evaluations: 160}
workers: 4
