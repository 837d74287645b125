plugin:
  target: evorun.problems.learning.tables:TableTask
  summary: Predict a numeric column of your table
  spaces: [models]
  offers: [examples, arithmetic]
  prefers: {algorithm: memetic_gp}

file: null  # a table: text with any usual separator, or a workbook
target: null  # a column's name, or its position from 1; null is the last
ignore: []  # columns to leave out
header: null  # whether the first row has names; null tells from the table
sheet: null  # a workbook's sheet, by name or position; null is the first visible one
types: null  # overrides what columns hold, such as {zip: category, rent: decimal_comma}
split: [0.6, 0.2, 0.2]  # train, validation and test, as fractions or counts of rows
shuffle: true  # false splits in the file's order
instance: 0  # seeds the shuffle
test_file: null  # test rows from another table
functions: null  # for programs; null is [add, sub, mul, div, square, sqrt, pow, exp, log, sin, cos]
definitions: null  # your own functions of a, b and c, such as {bell: exp(-a**2)}
# Models are compared by their error times their size to this power. null is 6 / n, where n counts
# the validation rows, or the training rows if there are none.
size_penalty: null
