# EPNet on two spirals (Yao and Liu 1997).
problem: two_spiral
algorithm: {name: epnet, epochs: 500}
encoding: {initial_hidden: [10, 14], max_hidden: 14, density: 1.0}
termination: {evaluations: 1500}
repeats: 30
