plugin:
  target: evorun.algorithms.swarm.pso:ParticleSwarm
  summary: Particle swarm optimisation (Kennedy and Eberhart 1995)
  genomes: [reals]
  migrates: true

population: 50
variant: constriction  # or inertia
inertia: 0.7298  # w, the inertia variant's weight of the old velocity
cognitive: null  # c1, towards the personal best; null is 2.05, or 1.49618 with inertia
social: null  # c2, towards the neighbourhood's best; null is the same
topology: ring  # or global
neighbours: 2  # on each side of the ring
max_speed: 0.5  # v_max, as a share of each range
