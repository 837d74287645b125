plugin:
  target: evorun.engine.interfaces:Part
  summary: No local search
