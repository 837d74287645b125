"""What a cell says: nothing, a number or a label.

A cell is text, or a number that a workbook or a data frame holds as one. This file is copied into
every exported model.py, so it imports only NumPy and the standard library.
"""

import itertools
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MISSING = ("", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL")
# These can be labels, but among numbers or times they too mean a missing value.
NO_VALUE = {*MISSING, "-", "--", "\u2013", "\u2014", ".", "..", "None", "none", "Null", "#DIV/0!"}
# What `label_places` gives where it finds no label.
EMPTY, UNSEEN = -1, -2

_NINES = bytes.maketrans(b"012345678", b"999999999")
_AMOUNT = re.compile(
    r"(?P<sign>[-+\u2212]?)(?P<before>[A-Z]{0,2}[$€£¥₹]|)(?: ?(?P<late_sign>[-+\u2212])| ?)"
    r"(?P<number>(?P<digits>[.,]?9(?:[9.,]|[ '\u2019](?=9))*)(?:[eE][-+]?9+)?)"
    r" ?(?P<after>(?:[^\W\d_]|[%‰°$€£¥₹])[^\s\d]{0,9}(?:(?<=[ms])9)?|)"
)
_DIGITS = {
    ".": re.compile(r"(?:9*|(?P<grouped>9{1,3}(?:,99)*(?:[, '\u2019]999)+))(?:\.9*)?"),
    ",": re.compile(r"(?:9*|(?P<grouped>9{1,3}(?:[. '\u2019]999)+))(?:,9*)?"),
}
_AS_PYTHON = {".": str.maketrans("", "", ", '\u2019"), ",": str.maketrans(",", ".", ". '\u2019")}


def distinct(cells: list[Any]) -> tuple[list[Any], NDArray[Any]]:
    """The different cells in order of appearance, and each cell's place among them."""
    places: dict[Any, int] = defaultdict(itertools.count().__next__)
    found = np.fromiter(map(places.__getitem__, cells), int, len(cells))
    return list(places), found


def text_of(cell: Any) -> str:
    if isinstance(cell, str):
        return " ".join(cell.split())
    if cell is None or str(cell) in ("nan", "NaT", "<NA>"):
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def by_shape(texts: list[str]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each shape, such as 9,999.99, with the places of the texts that have it.

    A long column has few shapes, so its spelling need only be worked out a few times.
    """
    masked = "\n".join(texts).encode().translate(_NINES).decode()
    shapes, places = distinct(masked.split("\n") if texts else [])
    groups = np.split(np.argsort(places, kind="stable"), np.bincount(places).cumsum()[:-1])
    return zip(shapes, groups, strict=False)


def number_readings(cells: Sequence[Any]) -> tuple[dict[str, NDArray[Any]], NDArray[Any]]:
    """The values under each decimal mark, NaN where there is none, and each cell's unit."""
    stored = [cell if isinstance(cell, float | int) else math.nan for cell in cells]
    readings = {mark: np.array(stored, float) for mark in _DIGITS}
    units = np.full(len(cells), "", object)
    texts = ["" if isinstance(cell, float | int) else text_of(cell) for cell in cells]
    for shape, rows in by_shape(texts):
        if len(shape) > 400 or not (amount := _AMOUNT.fullmatch(shape)):
            continue
        alike = [texts[row] for row in rows.tolist()]
        if amount["before"] or amount["after"]:
            units[rows] = [amount["before"] + text[amount.start("after") :] for text in alike]
        sign = -1 if {amount["sign"], amount["late_sign"]} & {"-", "\u2212"} else 1
        start, end = amount.span("number")
        numbers = "\n".join([text[start:end] for text in alike])
        for mark, digits in _DIGITS.items():
            if found := digits.fullmatch(amount["digits"]):
                values = np.array(numbers.translate(_AS_PYTHON[mark]).split("\n"), float)
                if found["grouped"]:
                    # Nobody groups digits as 0,125.
                    values[[text[start] == "0" for text in alike]] = np.nan
                readings[mark][rows] = sign * values
    for values in readings.values():
        values[np.isinf(values)] = np.nan
    return readings, units


def folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold()


def _value(label: str) -> Any:
    """A data frame may have turned the label 007 into the number 7."""
    return float(label) if re.fullmatch(r"[-+]?\d{1,15}(\.\d*)?", label) else folded(label)


def label_places(cells: NDArray[Any], labels: list[str]) -> NDArray[Any]:
    """Each cell's place among the labels. Letter case counts only if it tells two of them apart."""
    exact = {unicodedata.normalize("NFC", label): at for at, label in enumerate(labels)}
    alike = {_value(label): at for at, label in enumerate(labels)}
    alike = alike if len(alike) == len(exact) else {}

    def place(text: str) -> int:
        near = EMPTY if text in MISSING else alike.get(_value(text), UNSEEN)
        return exact.get(unicodedata.normalize("NFC", text), near)

    different, places = distinct(cells.tolist())
    return np.take([place(text_of(cell)) for cell in different], places).astype(int)
