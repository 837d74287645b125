plugin:
  target: evorun.problems.learning_rule:LearningRule
  summary: A local learning rule for many tasks (Chalmers 1990)
  spaces: [reals]
  prefers: {algorithm: portfolio}

tasks: 30
unseen_tasks: 200
epochs: 10
instance: 0  # seeds the tasks
