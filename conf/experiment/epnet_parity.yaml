# EPNet on parity of 4 to 8 bits (Yao and Liu 1997).
sweep:
  problem.bits: [4, 5, 6, 7, 8]
problem: parity
algorithm: {name: epnet, epochs: 1000, success_gain: 0.1, annealing_steps: 20}
encoding: {initial_hidden: [4, 7], max_hidden: 8, density: 1.0}
termination: {evaluations: 3000}
repeats: 30
