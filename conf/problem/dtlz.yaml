plugin:
  target: evorun.problems.fronts:DTLZ
  summary: The DTLZ multi-objective suite, with any number of objectives
  spaces: [reals]
  several_objectives: true
  prefers: {algorithm: sms_emoa}

function: 2  # 1 to 7
objective_count: 3
dimension: null  # null is the paper's
reference: null  # the hypervolume's reference point; null is a little beyond the Pareto front
