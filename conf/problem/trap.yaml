plugin:
  target: evorun.problems.building_blocks:Trap
  summary: Deceptive blocks, whose slope leads away from their optimum
  spaces: [bits]
  prefers: {algorithm: ga}

blocks: 10
block_size: 4
linkage: tight  # a block's bits are adjacent; loose spreads them over the genome
lure: 0.9  # what all zeros is worth, as a share of all ones
