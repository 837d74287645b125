"""A column of times, with the order of its dates and the language of its months."""

import re
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.inputs.cells import text_of
from evorun.inputs.column import Cells, Column, ColumnType
from evorun.inputs.times import DAY, ENGLISH, ORDERS, WORD, time_readings, with_separators

_LANGUAGES = "de de_AT fr es it pt nl sv da nb fi pl cs hu ro tr ru uk el id"
# Months and weekdays, in full and cut short.
MAX_WORDS = 60
LONGEST_PAUSE = 50 * 365 * DAY


@cache
def _words_of(language: str) -> dict[str, int]:
    from babel import Locale  # Slow, and most dates do not need it.

    locale = Locale.parse(language)
    words: dict[str, int] = {}
    for names, counts in ((locale.days, False), (locale.months, True)):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in names[context][width].items():
                    found = WORD.findall(name.lower())
                    words |= dict.fromkeys(found, number if counts else 0)
    # Spreadsheets cut names to three letters, and have an abbreviation of their own for März.
    cut = [(word[:3], number) for word, number in words.items() if number]
    unique = {word: number for word, number in cut if {n for w, n in cut if w == word} == {number}}
    return unique | words | ({"mrz": 3} if language.startswith("de") else {})


def share_of_times(texts: list[str], words: dict[str, int]) -> float:
    readings = time_readings(texts, ENGLISH | words)
    return float(np.isfinite(list(readings.values())).any(axis=0).mean()) if texts else 0.0


def foreign_words(texts: list[str]) -> dict[str, int]:
    """The months and weekdays of the language that the dates are in, unless that is English."""
    said = set(WORD.findall(" ".join(texts).lower()))
    unknown = said - ENGLISH.keys()
    # Loading languages takes a while, so the texts must have the shape of dates.
    as_months = [dict.fromkeys(unknown, number) for number in (0, 1)]
    if not 0 < len(unknown) <= MAX_WORDS or max(share_of_times(texts, w) for w in as_months) < 0.1:
        return {}
    fitting = (_words_of(language) for language in _LANGUAGES.split())
    return next((words for words in fitting if unknown <= words.keys()), {})


def possible_orders(readings: dict[str, NDArray[Any]], texts: list[str]) -> list[str]:
    """The orders that read the most cells, less those that no one would have meant."""
    counts = {order: np.isfinite(values).sum() for order, values in readings.items()}
    orders = [order for order, count in counts.items() if count == max(counts.values()) > 0]
    if len(orders) < 2:
        return orders
    spans = {order: np.nanmax(readings[order]) - np.nanmin(readings[order]) for order in orders}
    # With years of two digits, the year is the number that changes least.
    if "year_first" in orders and spans["year_first"] >= min(spans[o] for o in orders[:-1]):
        orders.remove("year_first")
    if "day_first" in orders and re.search(r"\d\.\d\d?\.\d", " ".join(texts[:20])):
        return ["day_first"]
    monthly = [order for order in orders if _starts_months(readings[order])]
    return monthly if len(monthly) == 1 else orders


def _starts_months(seconds: NDArray[Any]) -> bool:
    """The first of each month is likelier than the first days of January, year after year."""
    times = seconds[np.isfinite(seconds)].astype("datetime64[s]")
    months, years = times.astype("datetime64[M]"), times.astype("datetime64[Y]")
    return bool((times == months).all() and len(np.unique(months)) > len(np.unique(years)) > 1)


def _order(cells: Cells, readings: dict[str, NDArray[Any]], usual: str | None) -> str | None:
    """None if it makes no difference."""
    every = np.array(list(readings.values()))
    if all(np.array_equal(values, every[0], equal_nan=True) for values in every):
        return None
    orders = possible_orders(readings, cells.texts)
    others = cells.conventions() & ORDERS.keys() if len(orders) > 1 else set()
    for likely in (set(orders), others & set(orders), {usual} & set(orders)):
        if len(likely) == 1:
            return likely.pop()
    doubtful = np.abs(readings[orders[0]] - readings[orders[-1]]) > 0
    if not doubtful.any():
        return orders[0]
    ways = " or the ".join(order.removesuffix("_first") for order in orders)
    hint = "" if cells.declarable else "; write dates as YYYY-MM-DD"
    raise cells.error(doubtful, f"may have the {ways} first{hint}", *orders)


def time_column(cells: Cells, declared: str | None, usual: ColumnType | None) -> Column:
    sample = list(map(text_of, cells.sample))
    words = foreign_words(sample) or (usual and usual.words) or {}
    usual_order = usual.date_order if usual else None
    texts = with_separators(cells.texts, declared in ORDERS or bool(usual_order))
    readings = time_readings(texts, ENGLISH | words)
    order = declared if declared in ORDERS else _order(cells, readings, usual_order)
    values = readings[order or "year_first"]
    if (unread := cells.given & np.isnan(values)).any():
        way = f" with the {order.replace('_', ' ')}" if order else ""
        raise cells.error(unread, f"is no date or time{way}", "category", "identifier")
    times = np.sort(values[cells.given])
    has_centuries = re.search(r"\d{4}", texts[cells.given.argmax()])
    if np.diff(times).max(initial=0) > LONGEST_PAUSE and not has_centuries:
        raise cells.error(values == times[-1], "may lie in another century; write years in full")
    dateless = all(re.match(r"\d+(:| ?[aApP][.mM])", text) for text in sample[:20]) and bool(
        times.max(initial=0) < 30 * DAY
    )
    own = ColumnType.model_validate(
        {"kind": "time", "date_order": order, "words": words or None, "dateless": dateless or None}
    )
    remarks = [order.replace("_", " ")] if order else ["time of day"] * dateless
    return Column(cells.name, own, cells.by_row(values), remarks)
