# EPNet on breast cancer (Yao and Liu 1997). Give data=FOLDER.
problem:
  name: classification
  file: ${data}/classification/breast-cancer-wisconsin.data
  ignore: 1
  split: [349, 175, 175]
  shuffle: false
algorithm: {name: epnet, weight_decay: 1}
encoding: {initial_hidden: [1, 3], density: 1.0}
termination: {evaluations: 600}
repeats: 30
