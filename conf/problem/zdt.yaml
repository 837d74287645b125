plugin:
  target: evorun.problems.fronts:ZDT
  summary: The ZDT bi-objective suite, with convex, concave or disconnected Pareto fronts
  spaces: [reals]
  several_objectives: true
  prefers: {algorithm: nsga2}

function: 1  # 1, 2, 3, 4 or 6
dimension: null  # null is 30, or 10 for functions 4 and 6
reference: null  # the hypervolume's reference point; null is a little beyond the Pareto front
