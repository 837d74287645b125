plugin:
  target: evorun.algorithms.swarm.abc:BeeColony
  summary: Artificial bee colony (Karaboga 2005)
  genomes: [reals]
  migrates: true

population: 25  # SN, the food sources; the colony has an employed bee and an onlooker for each
limit: null  # failed visits before a source is abandoned; null is sources times length
fixed_step: null  # a number moves all genes by that share of the gap to another source
