plugin:
  target: evorun.problems.agents.sequence:Sequence
  summary: Predict each next symbol, with a finite-state machine
  spaces: [machine]
  prefers: {algorithm: fsm_ep}

pattern: "101110011101"  # letters, or words with spaces between
periods: 20  # how often it is repeated
file: null  # your own sequence, in place of these two
target: null  # the column that holds it, if the file is a table of several
test_share: 0.25  # of the sequence, held out from its end
max_states: 20
