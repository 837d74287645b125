# A lesson: watch the schema theorem at work on twelve strings, and one generation step by step.
problem: {name: x_squared, bits: 8}
initial: schema_theorem.txt
# The theorem's assumptions: proportional selection, one cut, independent flips and no elites.
algorithm: {name: ga, population: 12, elites: 0}
operators:
  selection: roulette
  crossover: {name: one_point, probability: 0.6}
  mutation: {name: bit_flip, rate: 0.01}
termination: {generations: 15}
trace: 1
