# EPNet on parity of 4 to 8 bits (Yao and Liu 1997).
sweep:
  problem.bits: [4, 5, 6, 7, 8]
problem: parity
algorithm: {name: epnet, epochs: 300}
encoding: {initial_hidden: [2, 8], max_hidden: 10}
termination: {evaluations: 3000}
repeats: 30
