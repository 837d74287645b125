plugin:
  target: evorun.rules.algorithms.xcs:XCS
  summary: The accuracy-based classifier system (Wilson 1995)
  genomes: [rules]
  needs: [classes]

classifiers: null  # N; null is from 400 to 5,000, by the number of inputs
problems_per_generation: null  # null is a quarter of the classifiers, or 20 walks
wildcard: null  # P#, the chance that covering leaves an input free; null specifies about 7
learning_rate: 0.2  # beta
tolerated_error: null  # epsilon_0, of a reward of 1000; null is 10, or 5 in a maze
discount: 0.71  # gamma
breed_every: 25  # theta_GA, in steps
crossover: 0.8  # chi
mutation: null  # mu, for each input; null is 0.04, or 0.01 in a maze
subsume_action_sets: false
