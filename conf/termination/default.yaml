# The first criterion to fire stops the run.
# If none of the first three is given, the problem's default number of evaluations applies.
evaluations: null
generations: null
seconds: null
target: null  # stop at a feasible fitness this good
stagnation: null  # stop after this many generations without a gain
tolerance: 0.0  # a gain must exceed this to count against stagnation
