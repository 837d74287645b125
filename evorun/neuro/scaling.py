"""A network sees inputs and numeric targets with mean 0 and spread 1, and classes as 1 and -1."""

from typing import Any

import numpy as np

from evorun.compiled import Array
from evorun.learning.examples import BLOCK_ROWS, Blocks, Examples, Rows, blocks_of


def input_scaling(examples: Examples) -> tuple[Array, Array]:
    """Centres and spreads. An input with two values becomes -1 and 1, however rare one is."""
    inputs = examples.train.inputs
    low, high = inputs.min(axis=0).astype(float), inputs.max(axis=0).astype(float)
    two_valued = ((inputs == low) | (inputs == high)).all(axis=0)
    spreads = np.where(two_valued, (high - low) / 2, inputs.std(axis=0))
    return np.where(two_valued, (high + low) / 2, inputs.mean(axis=0)), np.where(
        spreads, spreads, 1.0
    )


def target_scaling(examples: Examples) -> tuple[float, float]:
    return 0.0 if examples.columns.classes else float(
        examples.train.targets.mean()
    ), examples.spread


def scaled_blocks(
    examples: Examples, rows: Rows, dtype: Any, block_rows: int = BLOCK_ROWS
) -> Blocks:
    (centres, spreads), (level, spread) = input_scaling(examples), target_scaling(examples)
    return blocks_of(
        (rows.inputs - centres) / spreads,
        (examples.wanted(rows) - level) / spread,
        dtype,
        block_rows,
    )
