"""A table of results, before it becomes terminal text, HTML, CSV or LaTeX."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Entry:
    """A value that is shown in a way of its own."""

    value: Any
    text: str | None = None
    strong: bool = False
    link: str | None = None
    digits: int = 4

    def __str__(self) -> str:
        value = self.value
        if self.text is not None:
            return self.text
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return "-"
        if not isinstance(value, float):
            return str(value)
        # A tour's length or a count of evaluations is read in full.
        in_full = 10 ** (self.digits - 1) <= abs(value) < 1e9
        return f"{value:.0f}" if in_full else f"{value + 0.0:.{self.digits}g}"

    @property
    def is_number(self) -> bool:
        return not isinstance(self.value, str)


def as_entry(value: Any) -> Entry:
    return value if isinstance(value, Entry) else Entry(value)


@dataclass(frozen=True)
class Table:
    """A header, and rows of plain values or entries."""

    header: list[str]
    rows: list[list[Any]]

    def entries(self) -> list[list[Entry]]:
        return [list(map(as_entry, row)) for row in self.rows]

    def texts(self) -> list[list[str]]:
        return [self.header, *(list(map(str, row)) for row in self.entries())]

    def values(self) -> list[list[Any]]:
        """With every digit."""
        return [[entry.value for entry in row] for row in self.entries()]
