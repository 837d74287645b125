plugin:
  target: evorun.problems.building_blocks:RoyalRoad
  summary: Blocks that count only when all their bits are ones
  spaces: [bits]
  prefers: {algorithm: ga}

blocks: 8
block_size: 8
linkage: tight  # a block's bits are adjacent; loose spreads them over the genome
