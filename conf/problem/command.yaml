plugin:
  target: evorun.problems.own.command:Command
  summary: Your own program, run once for each design
  spaces: [reals, bits, permutation]
  prefers: {algorithm: auto}

command: null  # a list of arguments; {NAME}, {seed} and {input} are filled in
template_file: null  # filled in likewise, and put in the call's folder under its own name
result_name: null  # the file that the program writes its result to; null is standard output
# Regular expressions that pick the results from that text; null expects a number or JSON. As in
# {objective: 'Drag = (\S+)', constraints: {stress: {pattern: 'Stress = (\S+)', max: 250}}}
patterns: null
variables: null  # by name: {low, high}, with type: int, log: true or step; or {choices: [...]}
# Or else one vector:
type: reals  # or bits, permutation
dimension: null
low: null  # one bound for all, or a list; a variable whose low equals its high is fixed
high: null
direction: minimize  # or maximize
objective_count: 1
reference: null  # the hypervolume's reference point, if multi-objective; null takes it from generation 1
tolerance: 1.0e-4  # within which an equality is met
noisy: false  # true evaluates a repeated design again, with a seed for each evaluation
precheck: null  # FILE.py:NAME of cheap constraints; a design that breaks one is not evaluated
timeout: null  # seconds for one call
retries: 1  # of a costly call that fails
max_failures: 50  # designs in a row before the run stops
record_file: null  # an earlier evaluations.csv: its best start the search, and only the very best is called again
depends_on: null  # further files or folders that decide its scores; a change in one is noticed
cluster: null  # the address of a Dask scheduler
