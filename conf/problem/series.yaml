plugin:
  target: evorun.problems.learning.series:Series
  summary: Forecast your own series
  spaces: [models]
  offers: [examples, arithmetic]
  prefers: {algorithm: memetic_gp}

file: null  # a table, in time order or with a column of times
target: null  # a column's name, or its position from 1; null is the last that holds numbers
time: null  # the column to sort by; null finds the one that holds times
header: null  # whether the first row has names; null tells from the table
ignore: null  # columns to leave out, such as dates that should not order the rows
sheet: null  # a workbook's sheet, by name or position; null is the first visible one
types: null  # overrides what columns hold, such as {zip: category, rent: decimal_comma}
gaps: null  # false takes each row as one step after the last, whatever their times
lags: 8  # the inputs: so many latest values, or a list of how far back each lies
step: 1  # how far ahead to forecast
horizons: []  # further ones to test, by feeding forecasts back
split: [0.6, 0.2, 0.2]  # train, validation and test in time order, as fractions or counts of rows
functions: null  # for programs; null is [add, sub, mul, div, square, sqrt, pow, exp, log, sin, cos]
definitions: null  # your own functions of a, b and c, such as {bell: exp(-a**2)}
# Models are compared by their error times their size to this power. null is 6 / n, where n counts
# the validation rows, or the training rows if there are none.
size_penalty: null
