plugin:
  target: evorun.problems.fronts:DTLZ
  summary: Any number of objectives
  spaces: [reals]
  several_objectives: true
  prefers: {algorithm: nsga2}

function: 2  # 1 to 7
objective_count: 3
dimension: null  # null is the paper's
reference: null  # bounds the hypervolume; null is a little beyond the true front
