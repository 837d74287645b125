"""The inputs that each type of column gives. They are chosen from the training rows alone."""

from collections import Counter
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from evorun.compiled import Array
from evorun.inputs.column import Column
from evorun.learning.columns import Feature
from evorun.learning.features import SECONDS, time_input

# With more columns of times than this, only neighbours get a gap.
MOST_PAIRED_TIMES = 4
# pandas reads these labels as missing cells, so a missing cell must mean them.
READ_AS_MISSING = ("None", "NA")


def number_feature(name: str, values: Array) -> Feature:
    return Feature(column=name, fill=float(np.median(values[~np.isnan(values)])))


def category_features(name: str, counts: Counter[str]) -> list[Feature]:
    """One-hot. Of two categories, one says it all."""
    kept = sorted(counts, key=str.casefold)[len(counts) == 2 :]
    usual = next((label for label in READ_AS_MISSING if label in counts), None)
    usual = usual or counts.most_common(1)[0][0]
    return [Feature(column=name, category=each, fill=float(each == usual)) for each in kept]


def _unit_for(seconds: float) -> str:
    """The longest that goes into them a few times."""
    units = ("year", "day", "hour", "minute")
    return next((unit for unit in units if seconds >= 3 * SECONDS[unit]), "second")


def _cycles(times: Array, dateless: bool) -> list[str]:
    """Those that the times resolve, and go round often enough to tell from a trend."""
    different = np.unique(times[~np.isnan(times)])
    if len(different) < 3:
        return []
    span, finest = different[-1] - different[0], np.diff(different).min()
    if dateless:
        return ["day"] if SECONDS["day"] / 2 < span <= SECONDS["day"] else []
    # Summer time moves midnight by an hour, which is no time of day.
    has_hours = len(np.unique(different % SECONDS["day"])) > 2
    resolved = {"day": has_hours, "week": finest < 3 * SECONDS["day"]}
    resolved["year"] = finest < SECONDS["year"] / 3
    return [unit for unit, fine in resolved.items() if fine and span > 1.5 * SECONDS[unit]]


def _gap(start: Column, end: Column, times: dict[str, Array]) -> dict[str, Any]:
    seconds = times[end.name] - times[start.name]
    # Times of day wrap round at midnight, but durations that merely look like them do not.
    wraps = end.type.dateless and (seconds < -SECONDS["day"] / 2).any()
    sizes = np.abs(seconds[~np.isnan(seconds)])
    return {
        "column": end.name,
        "start": start.name,
        "measure": "clock_gap" if wraps else "gap",
        "unit": _unit_for(float(np.median(sizes)) if len(sizes) else 0),
    }


def _measures(columns: list[Column], times: dict[str, Array]) -> list[dict[str, Any]]:
    """For columns that are all dates, or all times of day."""
    first, dateless = columns[0].name, bool(columns[0].type.dateless)
    earliest, latest = np.nanmin(times[first]), np.nanmax(times[first])
    origin = float(earliest // SECONDS["day"] * SECONDS["day"])
    unit = _unit_for(latest - earliest)
    # Any other column's elapsed time is the first's and a gap.
    found: list[dict[str, Any]] = [
        {"column": first, "measure": "elapsed", "unit": unit, "origin": origin}
    ]
    pairs = combinations(columns, 2) if len(columns) <= MOST_PAIRED_TIMES else pairwise(columns)
    found += [_gap(start, end, times) for start, end in pairs]
    for name in (column.name for column in columns):
        apart = np.abs(times[name] - times[first])
        for cycle in _cycles(times[name], dateless):
            # A time that follows the first closely has the same place in a cycle.
            if name == first or (apart > SECONDS[cycle] / 8).mean() > 0.5:
                measures = ("sin", "cos", "weekend")[: 3 if cycle == "week" else 2]
                found += [{"column": name, "measure": each, "unit": cycle} for each in measures]
    return found


def time_features(columns: list[Column], training: Array) -> list[Feature]:
    """Elapsed time, the gaps between the columns, and the cycles that they span."""
    times, features = {column.name: column.values[training] for column in columns}, []
    for dateless in (None, True):
        alike = [column for column in columns if column.type.dateless is dateless]
        for measure in _measures(alike, times) if alike else ():
            values = time_input(measure, times)
            if len(values := values[~np.isnan(values)]):
                features.append(Feature(**measure, fill=float(np.median(values))))
    return features
