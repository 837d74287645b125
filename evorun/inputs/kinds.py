"""Deciding from a column's own cells whether it holds numbers, categories, times or identifiers."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.inputs import headings
from evorun.inputs.cells import number_readings, text_of
from evorun.inputs.column import SAMPLED_CELLS, Cells, Column, ColumnType, Kind
from evorun.inputs.dates import foreign_words, share_of_times, time_column
from evorun.inputs.labels import category_column
from evorun.inputs.numbers import MARKS, number_column
from evorun.inputs.times import ORDERS, with_separators

# A column with no more different cells than this, each repeated, can always be categories.
FEW = 12
# A column such as store_id names groups of rows if it has no more codes than this.
MOST_CODES = 30
# With this share of times, the other cells are slips.
MOSTLY_TIMES = 0.8
_DIGITS = re.compile(r"\d+")
_PADDED_OR_HUGE = re.compile(r"0\d{3,}|\d{16,}")
_CODE = re.compile(r"[^\W\d_].*\d.*")
_PACKED_DATE = re.compile(r"(19|20)\d{6}(\d{4}|\d{6})?")
_MONTH_AS_NUMBER = re.compile(r"(19|20)\d\d\.?\d\d|\d\d?\.(19|20)\d\d")


def counts_rows(values: NDArray[Any]) -> bool:
    """Whether they are whole and different, and mostly consecutive, in any order."""
    if values.dtype == object or len(values) < 3 or (values % 1 != 0).any():
        return False
    steps = np.diff(np.sort(values))
    return bool(steps.min() == 1 and (steps == 1).mean() >= 0.5)


def _kind_of_labels(cells: Cells) -> Kind:
    different, filled = cells.given.sum(), cells.counts[cells.given].sum()
    unrepeated = different > max(10, filled // 2) or different == filled > 4
    is_key = different > MOST_CODES and headings.names_an_identifier(cells.name)
    return "identifier" if unrepeated or is_key else "category"


def _is_few(cells: Cells) -> bool:
    return bool(cells.given.sum() <= min(FEW, cells.counts[cells.given].sum() / 3))


def _kind_of_numbers(cells: Cells, texts: list[str]) -> Kind:
    """Digits can be a date, a code or a row's number as well."""
    name = cells.name
    as_month = headings.names_a_time(name) or any(text[0] == "0" for text in texts)
    dates = (_PACKED_DATE, _MONTH_AS_NUMBER) if as_month else (_PACKED_DATE,)
    if any(all(map(date.fullmatch, texts)) for date in dates) and share_of_times(texts, {}) == 1:
        return "time"
    if headings.names_a_date(name) and share_of_times(with_separators(texts), {}) == 1:
        return "time"
    if not all(map(_DIGITS.fullmatch, texts)):
        return "number"
    padded = len(set(map(len, texts))) == 1 and any(map(_PADDED_OR_HUGE.fullmatch, texts))
    if headings.names_a_code(name) or (padded and not headings.names_a_time(name)):
        return _kind_of_labels(cells)
    if headings.names_row_numbers(name) and cells.counts[cells.given].max() == 1:
        numbers = number_readings(cells.different)[0]["."]
        if headings.names_an_identifier(name) or counts_rows(numbers[~np.isnan(numbers)]):
            return "identifier"
    return "number"


def _kind_of_mixture(cells: Cells, numbers: list[str], words: list[str]) -> Kind:
    """Most cells are numbers. The rest are slips, unless the whole is grades or references."""
    if cells.name in words:
        raise cells.error(np.array(cells.texts, object) == cells.name, "repeats the header")
    if _is_few(cells) and min(Counter(words).values()) > 1:
        return "category"
    are_codes = len(words) > 1 and 2 * sum(map(bool, map(_CODE.fullmatch, words))) > len(words)
    if all(map(_DIGITS.fullmatch, numbers)) and (
        headings.names_an_identifier(cells.name) or (are_codes and min(map(len, numbers)) > 2)
    ):
        return _kind_of_labels(cells)
    return "number"


def _has_plain_fractions(cells: Cells) -> bool:
    """Only the name could make anything but numbers of these, as with a month such as 2024.03."""
    if cells.cells.dtype == object or not (np.modf(cells.cells[:SAMPLED_CELLS])[0] > 0).any():
        return False
    return not (headings.names_a_time(cells.name) or headings.names_a_date(cells.name))


def _evident_kind(cells: Cells) -> Kind:
    if _has_plain_fractions(cells) or not (sample := cells.sample):
        return "number"
    texts = list(map(text_of, sample))
    readings, units = number_readings(sample)
    is_number = np.isfinite(list(readings.values())).any(axis=0)
    if is_number.all() and not units.any():
        return _kind_of_numbers(cells, texts)
    if share_of_times(texts, foreign_words(texts)) >= MOSTLY_TIMES:
        return "time"
    # As in 4G, 1st or 12B, a suffix makes a label unless it is plainly a unit.
    suffixes = Counter(units[is_number].tolist())
    attached = all(re.search(r"\d[^\W\d_]+$", text) for text in texts)
    varied = len(suffixes) > 3 and 2 * max(suffixes.values()) < len(texts)
    if 2 * is_number.sum() <= len(texts) or varied:
        return _kind_of_labels(cells)
    if is_number.all():
        return "category" if _is_few(cells) and (attached or len(suffixes) > 1) else "number"
    numbers, words = (np.array(texts, object)[part].tolist() for part in (is_number, ~is_number))
    return _kind_of_mixture(cells, numbers, words)


def _identifier_column(cells: Cells, *_: Any) -> Column:
    labels = np.array(cells.texts, object)
    return Column(cells.name, ColumnType(kind="identifier"), cells.by_row(labels))


_READERS: dict[Kind, Callable[[Cells, str | None, ColumnType | None], Column]] = {
    "number": number_column,
    "time": time_column,
    "category": category_column,
    "identifier": _identifier_column,
}
_DECLARED_KINDS: dict[str, Kind] = {
    **{kind: kind for kind in _READERS},
    **dict.fromkeys(MARKS, "number"),
    **dict.fromkeys(ORDERS, "time"),
    **dict.fromkeys(("exact_case", "any_case"), "category"),
}


def kind_of(cells: Cells, declared: str | None = None) -> Kind:
    """`declared` is one of `Declared`."""
    return _DECLARED_KINDS[declared] if declared else _evident_kind(cells)


def read_column(cells: Cells, declared: str | None, usual: ColumnType | None) -> Column:
    """`usual` is the type that a model knows the column by, or that the caller needs."""
    kind = usual.kind if usual and not declared else kind_of(cells, declared)
    return _READERS[kind](cells, declared, usual)
