# EPNet on thyroid disease (Yao and Liu 1997). Give data=FOLDER.
problem:
  name: classification
  file: ${data}/classification/ann-train.data
  test_file: ${data}/classification/ann-test.data
  split: [2514, 1258]
  shuffle: false
algorithm: {name: epnet, weight_decay: 0.3}
encoding: {initial_hidden: [6, 8], density: 1.0}
termination: {evaluations: 400}
repeats: 30
