plugin:
  target: evorun.problems.agents.maze:Maze
  summary: The fewest steps to food, from what is next to each cell
  spaces: [rules]
  offers: [classes]
  prefers: {algorithm: xcs}

# Walls, empty cells and food, with a wall all round. This is Maze4 (Lanzi 1999).
layout: ["..#..F", "#..#..", "#.#..#", "......", "#.#...", "....#."]
