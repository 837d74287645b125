"""The rows that a search may learn from, and their layout for compiled code."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evorun.compiled import Array, Struct
from evorun.compiled.blockwise import aligned_zeros
from evorun.learning.columns import ModelColumns

BLOCK_ROWS = 256
VECTOR_ROWS = 16
PACKED_WORDS = 128
# float32 keeps 7 digits, and a column that varies by less than this share would keep under 4.
LEAST_SPREAD_FOR_FLOAT32 = 1e-3
FLOAT32_RANGE = 1e12


@dataclass(frozen=True, eq=False)
class Rows:
    """The inputs and the targets of some rows of a task."""

    inputs: Array
    # Values, or classes by their number.
    targets: Array

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, chosen: Any) -> "Rows":
        return Rows(self.inputs[chosen], self.targets[chosen])


class Blocks(Struct):
    """Rows for compiled code: by block, then by column, then by row. Padding has weight 0."""

    inputs: Array
    targets: Array
    weights: Array
    counts: Array


def blocked(columns: Array, dtype: Any, block_rows: int = BLOCK_ROWS) -> Array:
    """Rows by columns, as blocks. The padding repeats the first row, so it is always valid."""
    blocks = -(-len(columns) // block_rows)
    width = VECTOR_ROWS * -(-len(columns) // (blocks * VECTOR_ROWS))
    result = aligned_zeros((-(-len(columns) // width), columns.shape[1], width), dtype)
    result[-1] = columns[:1].T
    for block, start in enumerate(range(0, len(columns), width)):
        result[block, :, : len(columns) - start] = columns[start : start + width].T
    return result


def blocks_of(inputs: Array, targets: Array, dtype: Any, block_rows: int = BLOCK_ROWS) -> Blocks:
    weights = blocked(np.ones((len(inputs), 1)), dtype, block_rows)
    weights.reshape(-1)[len(inputs) :] = 0
    return Blocks(
        inputs=blocked(inputs, dtype, block_rows),
        targets=blocked(targets, dtype, block_rows),
        weights=weights,
        counts=weights.sum(axis=(1, 2), dtype=np.int64),
    )


def _words(columns: Array) -> Array:
    count = -(-len(columns) // 64)
    width = min(count, PACKED_WORDS)
    bits = np.zeros((columns.shape[1], 64 * width * -(-count // width)), bool)
    bits[:, : len(columns)] = columns.T > 0
    by_column = np.packbits(bits, axis=1).view(np.int64).reshape(len(bits), -1, width)
    return np.ascontiguousarray(by_column.swapaxes(0, 1))


@dataclass(frozen=True, eq=False)
class Examples:
    """The training and validation rows. No test row is here, so none can influence a search."""

    columns: ModelColumns
    train: Rows
    validation: Rows

    @property
    def selection_rows(self) -> Rows:
        """The rows on which models are selected: the validation rows, if there are any."""
        return self.validation if len(self.validation) else self.train

    @cached_property
    def spread(self) -> float:
        """What an error is divided by."""
        return 1.0 if self.columns.classes else float(self.train.targets.std())

    def rounding(self, dtype: Any) -> float:
        """The error, over the spread, that rounding alone may leave in an exact model."""
        size = float(np.sqrt(np.mean(self.train.targets**2)))
        return (1e-6 if dtype == np.float32 else 3e-14) * size / self.spread

    @cached_property
    def precision(self) -> Any:
        """float32, unless it would lose the differences within a column."""
        for column in (*self.train.inputs.T, self.train.targets):
            size, spread = np.abs(column).max(), column.std()
            narrow = spread < max(LEAST_SPREAD_FOR_FLOAT32 * size, 1 / FLOAT32_RANGE)
            if size > FLOAT32_RANGE or (narrow and column.min() < column.max()):
                return np.float64
        return np.float32

    @cached_property
    def mixed(self) -> Rows:
        """The training rows in an order in which any stretch is a fair sample."""
        return self.train[np.random.default_rng(0).permutation(len(self.train))]

    def wanted(self, rows: Rows) -> Array:
        """The right outputs: for classes, 1 and -1."""
        if self.columns.classes is None:
            return rows.targets[:, np.newaxis]
        numbers = np.arange(len(self.columns.classes))[-self.columns.outputs :]
        return np.where(rows.targets[:, np.newaxis] == numbers, 1.0, -1.0)

    def blocks(self, rows: Rows, dtype: Any, block_rows: int = BLOCK_ROWS) -> Blocks:
        return blocks_of(rows.inputs, self.wanted(rows), dtype, block_rows)

    @cached_property
    def training_blocks(self) -> Blocks:
        return self.blocks(self.mixed, self.precision)

    @cached_property
    def selection_blocks(self) -> Blocks:
        return self.blocks(self.selection_rows, np.float64)

    @cached_property
    def packed(self) -> Blocks:
        """The training rows of a logical task, 64 to a word."""
        in_use = _words(np.ones((len(self.mixed), 1)))
        return Blocks(
            inputs=_words(self.mixed.inputs),
            targets=_words(self.wanted(self.mixed)),
            weights=in_use,
            counts=np.bitwise_count(in_use.view(np.uint64)).sum(axis=(1, 2), dtype=np.int64),
        )
