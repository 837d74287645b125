plugin:
  target: evorun.algorithms.numeric.es:EvolutionStrategy
  summary: An evolution strategy over rich layered networks (Matteucci 2002)
  genomes: [reals]
  needs: [examples]
  prefers: {encoding: structure_rich}

population: 20  # lambda, the children of a generation; 1 gives the (1+1) strategy
parents: null  # mu; null is a quarter of the children
mixing: null  # rho, the parents of one child; null is all
selection: null  # comma or plus; null is comma, if there are more children than parents
recombination: intermediate  # or discrete
step_control: null  # one_fifth, one_step or step_per_gene; null is one_step, but one_fifth for (1+1)
initial_step: 0.2
least_step: 0.02
step_unit: range  # steps are shares of each gene's range; or absolute
