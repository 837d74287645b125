# EPNet on heart disease (Yao and Liu 1997). Give data=FOLDER.
problem:
  name: classification
  file: ${data}/classification/heart.dat
  split: [134, 68, 68]
  shuffle: false
algorithm: {name: epnet, weight_decay: 10}
encoding: {initial_hidden: [3, 5], density: 1.0}
termination: {evaluations: 600}
repeats: 30
