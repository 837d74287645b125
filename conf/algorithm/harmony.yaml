plugin:
  target: evorun.algorithms.local.harmony:HarmonySearch
  summary: Harmony search (Geem, Kim and Loganathan 2001)
  genomes: [reals, bits]
  migrates: true

population: 20  # the harmony memory
memory_rate: null  # a note's chance of coming from memory; null is 1 - 1 / length, at least 0.9
pitch_rate: 0.3  # its chance of then being adjusted
final_pitch_rate: 0.3
bandwidth: 0.05  # the largest adjustment, as a share of the range; for a bit, the chance of a flip
final_bandwidth: 1.0e-6
horizon: null  # evaluations that the schedule takes; null is the run's budget at its start
