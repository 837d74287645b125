plugin:
  target: evorun.problems.tsp.problem:TravellingSalesman
  summary: The shortest tour of a TSPLIB file, a table of stops or random cities
  spaces: [permutation]
  offers: [distances]
  prefers: {algorithm: eax}

file: null  # a TSPLIB file, or a table of coordinates or of distances, with optional names
header: null  # whether the table's first row has names; null tells from the table
ignore: null  # columns to leave out
sheet: null  # a workbook's sheet, by name or position; null is the first visible one
types: null  # overrides what columns hold, such as {zip: category, rent: decimal_comma}
coordinates: null  # xy, lat_lon or lon_lat, for two columns whose names do not say which
distance: null  # the column of distances, in a table with a row for each pair of stops
# With no file, cities are placed at random in a square:
cities: 50
instance: 1
optimum: null  # the shortest length, if known; logs and reports then show the gap
# Traffic jams, such as [{at: 5000, factor: 4, roads: [[1, 2]]}]. A jam can name cities or a share too.
changes: []
