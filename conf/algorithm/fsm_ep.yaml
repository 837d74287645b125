plugin:
  target: evorun.rules.algorithms.fsm_ep:MachineEP
  summary: Evolutionary programming of machines (Fogel, Owens and Walsh 1966)
  genomes: [machine]
  operators: [mutation]

population: 200
opponents: 10
