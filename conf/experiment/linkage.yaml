# A trap of pairs whose bits lie far apart: eda_tree solves it, and algorithm=umda does not.
problem: {name: trap, blocks: 30, block_size: 2, linkage: loose}
algorithm: {name: eda_tree, population: 500}
termination: {evaluations: 100000, target: 60}
