plugin:
  target: evorun.algorithms.swarm.hunting:HuntingSearch
  summary: Hunting search (Oftadeh, Mahjoob and Shariatpanahi 2010)
  genomes: [reals]
  migrates: true

population: 20
max_move: 0.4  # MML, the largest share of the way to the leader
group_rate: 0.3  # HGCR, a gene's probability of being taken from another hunter
radius: 0.05  # of a correction, as a share of each range
final_radius: 1.0e-6
epoch: 30  # generations between reorganisations
regroup_radius: 0.2  # of the first reorganisation, round the leader
regroup_decay: 0.05  # each one is exp(-this) times as wide as the last
horizon: null  # evaluations that the schedule takes; null is the run's budget at its start
