plugin:
  target: evorun.algorithms.swarm.pso:ParticleSwarm
  summary: Particle swarm optimisation (Kennedy and Eberhart 1995)
  genomes: [reals]
  migrates: true

population: 50
variant: constriction  # or inertia
inertia: 0.7298  # the inertia variant's weight of the old velocity
cognitive: null  # the pull to a particle's own best; null is 2.05, or 1.49618 with inertia
social: null  # the pull to its neighbours' best; null is the same
topology: ring  # or global
neighbours: 2  # on each side of the ring
max_speed: 0.5  # as a share of each range
