"""Bounded buffers through which compiled code hands log rows to Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline
from evorun.compiled.structs import number_dtypes, number_words

Columns = dict[str, Array]


class Table(Struct):
    """Each `append` keeps the numbers that `row` and `extra` hold at that moment."""

    row: Any
    row_words: Array
    extra_words: Array
    kept: Array
    count: int = 0


def table_of(row: Struct, capacity: int, extra: Struct | None = None) -> Table:
    row_words, extra_words = number_words(row), number_words(extra or Struct())
    kept = np.empty((capacity, len(row_words) + len(extra_words)), np.uint64)
    return Table(row=row, row_words=row_words, extra_words=extra_words, kept=kept)


@inline
def append(table: Table) -> None:
    width = len(table.row_words)
    for column in range(width):
        table.kept[table.count, column] = table.row_words[column]
    for column in range(len(table.extra_words)):
        table.kept[table.count, width + column] = table.extra_words[column]
    table.count += 1


@inline
def room(table: Table) -> int:
    return len(table.kept) - table.count


def drain(table: Table, extra: Struct | None = None) -> Columns:
    """Empty the table. The columns are views, good until the next append."""
    dtypes = number_dtypes(table.row) | number_dtypes(extra or Struct())
    rows, table.count = table.kept[: table.count], 0
    return {name: rows[:, at].view(dtype) for at, (name, dtype) in enumerate(dtypes.items())}


@inline
def is_logged(generation: int, all_until: int) -> bool:
    """Every generation up to a limit, then every 10th up to ten times the limit, and so on."""
    step = 1
    while generation > all_until * step:
        step *= 10
    return generation % step == 0


@dataclass(frozen=True)
class Observer:
    """Watches an algorithm from inside the loop, and keeps a file of its own: a table, or text."""

    file: str
    # (generation) -> whether the rows must be drained before the next generation.
    after_generation: Routine
    drain: Callable[[], Columns | str]
    # (generation) -> rows about the last whole generation, which a resumed run replaces.
    closing_rows: Callable[[int], Columns | str]
    notes: Callable[[], list[str]] = list
