plugin:
  target: evorun.algorithms.numeric.es:EvolutionStrategy
  summary: Evolution strategies, from (1+1) to (mu/rho,lambda)
  genomes: [reals]
  migrates: true

population: 40  # lambda, the offspring of a generation; 1 gives the (1+1) strategy
parents: null  # mu; null is a quarter of the offspring
mixing: null  # rho, the parents of one offspring; null is all
selection: null  # comma or plus; null is comma, if there are more offspring than parents
recombination: intermediate  # or discrete
step_control: null  # one_fifth, one_step or step_per_gene; null is one_step, but one_fifth for (1+1)
initial_step: 0.2
least_step: 0.0
step_unit: range  # steps are shares of each gene's range; or absolute
