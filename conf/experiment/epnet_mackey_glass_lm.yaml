# EPNet on the Mackey-Glass series, with Levenberg-Marquardt as its trainer.
problem: mackey_glass
algorithm: {name: epnet_lm, epochs: 50}
encoding: {initial_hidden: [12, 16], density: 1.0}
termination: {evaluations: 300}
repeats: 30
