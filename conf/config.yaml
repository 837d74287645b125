defaults:
  - _self_
  # Only the problem must be chosen. The other groups default to what suits it.
  - problem: null
  - algorithm: null
  - encoding: null
  - operators/selection: null
  - operators/crossover: null
  - operators/mutation: null
  - operators/local_search: null
  - termination: default

seed: 0
repeats: 1  # runs with seed, seed + 1, ...
workers: null  # cores to use; null is all
initial: null  # a file of starting solutions, one a line
output: null  # null is a new folder under outputs/
data: .  # the folder of the public data files that packaged experiments name
report: true  # write the HTML report and pictures at the end
fail_fast: false  # stop a study at its first failed run
accept_changes: false  # build on earlier results, though the objective or your code has changed
trace: null  # a generation whose breeding is explained step by step, in trace.txt

# Schema statistics, for bit genomes. With nothing chosen: all 27 over the first three bits.
schemata:
  enabled: true
  patterns: []  # such as ["1****", "*10"]; short ones are padded with *
  positions: []  # every schema over these bits, counted from 1
  building_blocks: 0  # follow this many of the fittest short schemata of the first generation
  # After this many generations only every 10th is written, after ten times as many every 100th, and
  # so on. null is 100 for the default schemata, and as many as make 300,000 rows for chosen ones.
  every_generation_until: null
