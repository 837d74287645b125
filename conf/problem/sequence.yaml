plugin:
  target: evorun.problems.agents.sequence:Sequence
  summary: Predict each next symbol, with a finite-state machine
  spaces: [machine]
  prefers: {algorithm: fsm_ep}

pattern: "101110011101"  # letters, or words with spaces between
periods: 20  # how often it is repeated
file: null  # your own sequence, in place of these two
target: null  # the column that holds it, if the file is a table of several
header: null  # whether the table's first row has names; null tells from the table
ignore: null  # columns to leave out
sheet: null  # a workbook's sheet, by name or position; null is the first visible one
types: null  # overrides what columns hold, such as {zip: category, rent: decimal_comma}
test_share: 0.25  # of the sequence, held out from its end
max_states: 20
