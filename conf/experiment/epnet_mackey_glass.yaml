# EPNet on the Mackey-Glass series (Yao and Liu 1997).
problem: mackey_glass
algorithm: {name: epnet, epochs: 200, weight_decay: 0}
encoding: {initial_hidden: [8, 16], density: 1.0}
termination: {evaluations: 1000}
repeats: 30
