plugin:
  target: evorun.algorithms.swarm.bees:Bees
  summary: The bees algorithm (Pham et al. 2005)
  genomes: [reals]
  migrates: true

population: 12  # n, the scouts
sites: null  # m, the best scouts, round which patches are searched; null is a quarter of them
elite_sites: null  # e; null is a third of the sites
elite_recruits: 30  # nep, the bees sent to an elite site
recruits: 10  # nsp, the bees sent to another site
patch: 0.5  # ngh, a new patch's width, as a share of each range
shrink: 0.8  # the factor on a patch after a cycle without an improvement
patience: 20  # such cycles before the site is abandoned
