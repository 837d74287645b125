# EPNet on diabetes (Yao and Liu 1997). Give data=FOLDER.
problem:
  name: classification
  file: ${data}/classification/pima-indians-diabetes.data
  split: [384, 192, 192]
  shuffle: false
algorithm: {name: epnet, weight_decay: 1}
encoding: {initial_hidden: [2, 8], density: 1.0}
termination: {evaluations: 600}
repeats: 30
