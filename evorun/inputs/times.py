"""Dates and times of day, as seconds since 1970 in UTC.

This file is copied into an exported model.py that has times among its inputs, so it imports only
NumPy, the standard library and what is copied with it.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.inputs.cells import NO_VALUE, by_shape

# What the three numbers of a date such as 01/02/03 can be.
ORDERS = {
    "day_first": ("day", "month", "year"),
    "month_first": ("month", "day", "year"),
    "year_first": ("year", "month", "day"),
}
# A year of two digits lies in the hundred years from this one.
FIRST_SHORT_YEAR = 1940
DAY = 86_400

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
# Each word's month, or 0 if it adds nothing to the date.
ENGLISH = {
    **{name[:cut]: at for at, name in enumerate(_MONTHS.split(), 1) for cut in (3, 4, 9)},
    **{name[:cut]: 0 for name in _WEEKDAYS.split() for cut in (3, 4, 5, 9)},
    **dict.fromkeys(["st", "nd", "rd", "th", "of", "at", "de", "t", "m", *"年月日년월일"], 0),
}
WORD = re.compile(r"[^\W\d_]+")
_CLOCK = re.compile(
    r"(?<!9)(?P<hour>99?)(?::(?P<minute>99)(?::(?P<second>99)(?:[.,](?P<fraction>9{1,9}))?)?"
    r"|(?= ?[ap]m\b))(?: ?(?P<half>[ap])\.?m\b\.?)?(?: ?(?:z|utc|gmt))?"
    r"(?: ?(?P<side>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?(?!9)"
)
_PACKED = {6: "yyyyMM", 8: "yyyyMMdd", 12: "yyyyMMddhhmm", 14: "yyyyMMddhhmmss"}
_PACKED_FIELDS = {"y": "year", "M": "month", "d": "day", "h": "hour", "m": "minute", "s": "second"}
# For each field: where its digits stand, or its value.
Fields = dict[str, tuple[int, int] | int]


def _date_fields(shape: str, words: Mapping[str, int]) -> Fields | None:
    spans = [found.span() for found in re.finditer("9+", shape)]
    years = [span for span in spans if span[1] - span[0] == 4]
    short = [span for span in spans if span[1] - span[0] <= 2]
    said = [word for word in WORD.findall(shape) if words.get(word) != 0]
    if len(spans) == 1 and not said and (packed := _PACKED.get(spans[0][1] - spans[0][0])):
        at, used = spans[0][0], _PACKED_FIELDS.keys() & set(packed)
        return {_PACKED_FIELDS[c]: (at + packed.find(c), at + packed.rfind(c) + 1) for c in used}
    if len(years) > 1 or len(years) + len(short) < len(spans) or len(said) > 1:
        return None
    if said in (["q"], ["w"]) and len(years) == len(short) == 1:
        return {"year": years[0], "quarter" if said == ["q"] else "week": short[0]}
    if said:
        # A spreadsheet writes January 2020 as Jan-20, whereas Jan 20 is a day of no year.
        has_year = years or len(short) == 2 or re.fullmatch(r"\D+[-']99 *", shape)
        if said[0] not in words or not has_year or len(spans) > 2:
            return None
        named = zip(("year", "day"), years + short if years else short[::-1], strict=False)
        return {"month": words[said[0]], **dict(named)}
    if years and 2 <= len(spans) <= 3 and (years[0] == spans[0] or len(spans) == 2):
        return dict(zip(ORDERS["year_first"], years + short, strict=False))
    if len(spans) == 3 and spans[2][1] - spans[2][0] > 1 and years in ([], spans[2:]):
        return dict(zip(("first", "middle", "last"), spans, strict=True))
    return None


def _fields(shape: str, words: Mapping[str, int]) -> Fields | None:
    """None unless the shape is that of a date, of a time of day, or of both."""
    fields: Fields = {}
    if clock := _CLOCK.search(shape):
        fields = {name: clock.span(name) for name, text in clock.groupdict().items() if text}
        fields["half"] = {None: 0, "a": 1, "p": 2}[clock["half"]]
        fields["side"] = -1 if clock["side"] == "-" else 1
        shape = shape.replace(clock[0], " " * len(clock[0]))
        if not shape.strip():
            return fields | {"year": 1970, "dateless": 1}
    date = _date_fields(shape, words) if re.fullmatch(r"[\w ,./'-]+", shape) else None
    return date and fields | date


def seconds_of(parts: Mapping[str, Any]) -> NDArray[Any]:
    """From the year, the month and so on. NaN where they make no time."""
    field: dict[str, Any] = defaultdict(int, {"month": 1, "day": 1, "quarter": 1, **parts})
    year, hour, day = field["year"], field["hour"], field["day"]
    year = np.where(year < 100, FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100, year)
    month = field["month"] + 3 * (field["quarter"] - 1)
    start = (12 * (year - 1970) + month - 1).astype(int).astype("datetime64[M]")
    first, following = (each.astype("datetime64[D]").astype(int) for each in (start, start + 1))
    # ISO week 1 holds the 4th of January, and day 0 was a Thursday.
    monday = first + 3 - (first + 6) % 7 + 7 * (field["week"] - 1)
    days = np.where(field["week"] > 0, monday, first + day - 1)
    valid = (year >= 1000) & (year < 2300) & (month >= 1) & (month <= 12) & (field["week"] <= 53)
    valid = valid & (day >= 1) & (day <= following - first) & (field["minute"] < 60)
    valid = valid & (hour >= 0) & ((hour <= 24) | (field["dateless"] > 0)) & (field["second"] <= 60)
    hour = np.where(field["half"] > 0, hour % 12 + 12 * (field["half"] - 1), hour)
    zone = field["side"] * (60 * field["zone_hour"] + field["zone_minute"])
    clock = 60 * (60 * hour + field["minute"] - zone) + field["second"] + field["fraction"]
    return np.where(valid, DAY * days + clock, np.nan)


def time_readings(texts: list[str], words: Mapping[str, int]) -> dict[str, NDArray[Any]]:
    """The times under each of the ORDERS, NaN where there is none."""
    readings = {order: np.full(len(texts), np.nan) for order in ORDERS}
    for shape, rows in by_shape(texts):
        if len(shape) > 64 or not (fields := _fields(shape.lower(), words)):
            continue
        letters = np.array([texts[row] for row in rows.tolist()]).view(np.uint32)
        letters = letters.reshape(len(rows), -1)
        field: dict[str, Any] = {}
        for name, where in fields.items():
            if isinstance(where, int):
                field[name] = np.array(where)
                continue
            digits = letters[:, slice(*where)] - ord("0")
            field[name] = digits @ 10.0 ** np.arange(digits.shape[1])[::-1]
            field[name] /= 10 ** digits.shape[1] if name == "fraction" else 1
        if "first" not in fields:
            seconds = seconds_of(field)
            for values in readings.values():
                values[rows] = seconds
            continue
        for order, names in ORDERS.items():
            field |= zip(names, (field["first"], field["middle"], field["last"]), strict=True)
            readings[order][rows] = seconds_of(field)
    return readings


def with_separators(texts: list[str], has_days: bool = False) -> list[str]:
    """For a column of bare digits: four are a year, and six are a month or else a day."""
    lengths = {len(text) if text.isdigit() else 0 for text in texts[:1000] if text not in NO_VALUE}
    months = (re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])", text) for text in texts if text.isdigit())
    # Days that were saved as numbers have lost their leading zeros.
    if (has_days and lengths <= {3, 4, 5, 6}) or (lengths == {6} and not all(months)):
        days = (text.zfill(6) if text.isdigit() else "" for text in texts)
        return [day and f"{day[:2]}-{day[2:4]}-{day[4:]}" for day in days]
    return [f"{text}-1" for text in texts] if lengths == {4} else texts
