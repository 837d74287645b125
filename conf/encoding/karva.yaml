plugin:
  target: evorun.gp.genomes.karva:KarvaCode
  summary: Genes with a head and a tail (Ferreira 2001)
  spaces: [models]
  genomes: [karva]
  automatic: false
  prefers: {algorithm: gep, selection: tournament, crossover: recombination, mutation: transposition}

head: null  # null is 7, and 30 where all the functions are gates
genes: 4  # for each output
link: null  # joins the genes; null is add, or else the first function of two arguments
