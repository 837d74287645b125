# EPNet on Australian credit cards (Yao and Liu 1997). Give data=FOLDER.
problem:
  name: classification
  file: ${data}/classification/australian.dat
  split: [346, 172, 172]
  shuffle: false
algorithm: {name: epnet, weight_decay: 10}
encoding: {initial_hidden: [2, 5], density: 1.0}
termination: {evaluations: 600}
repeats: 30
