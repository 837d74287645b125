"""Bounded buffers through which compiled code hands log rows to Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, Struct, StructList, Word, inline
from evorun.compiled.structs import number_dtypes, number_words

Columns = dict[str, Array]


class _Source(Struct):
    words: Array


class Table(Struct):
    """Each `append` keeps the numbers that `row` and any further structs hold at that moment."""

    row: Any
    sources: StructList[_Source]
    kept: Array
    count: int = 0


def table_of(row: Struct, capacity: int, *further: Struct) -> Table:
    sources = StructList(_Source(words=number_words(each)) for each in (row, *further))
    kept = np.empty((capacity, sum(len(source.words) for source in sources)), np.uint64)
    return Table(row=row, sources=sources, kept=kept)


@inline
def append(table: Table) -> None:
    kept, column = table.kept[table.count], 0
    for source in range(len(table.sources)):
        for word in table.sources[source].words:
            kept[Word(column)] = word
            column += 1
    table.count += 1


@inline
def room(table: Table) -> int:
    return len(table.kept) - table.count


def drain(table: Table, *further: Struct) -> Columns:
    """Empty the table. The columns are views, good until the next append."""
    dtypes = {k: v for each in (table.row, *further) for k, v in number_dtypes(each).items()}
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
