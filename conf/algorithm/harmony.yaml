plugin:
  target: evorun.algorithms.local.harmony:HarmonySearch
  summary: Harmony search (Geem, Kim and Loganathan 2001)
  genomes: [reals, bits]
  migrates: true

population: 20  # HMS, the size of the harmony memory
memory_rate: null  # HMCR, the probability of copying a gene; null is 1 - 1 / length, at least 0.9
pitch_rate: 0.3  # PAR, the probability that a copied gene is adjusted
final_pitch_rate: 0.3
bandwidth: 0.05  # bw, the largest adjustment, as a share of the range; on bits, a probability
final_bandwidth: 1.0e-6
horizon: null  # evaluations that the schedule takes; null is the run's budget at its start
