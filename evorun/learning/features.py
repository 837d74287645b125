"""The one definition of how a row becomes a model's inputs.

This file is copied into every exported model.py, so it imports only NumPy, the standard library
and what is copied with it. Types and features are the plain mappings that model.json holds.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.inputs.cells import EMPTY, label_places

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
SECONDS["year"] = 31_556_952


def time_input(feature: Mapping[str, Any], columns: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
    times, measure, unit = columns[feature["column"]], feature["measure"], SECONDS[feature["unit"]]
    if measure == "elapsed":
        return np.asarray((times - feature["origin"]) / unit)
    if measure in ("gap", "clock_gap"):
        gap = times - columns[feature["start"]]
        # From 23:50 to 00:10 is 20 minutes.
        return np.asarray((gap % SECONDS["day"] if measure == "clock_gap" else gap) / unit)
    if measure == "weekend":
        # Day 0 was a Thursday.
        return np.where(np.isnan(times), np.nan, (times // SECONDS["day"] + 3) % 7 >= 5)
    return np.asarray((np.sin if measure == "sin" else np.cos)(2 * np.pi * (times % unit) / unit))


def model_inputs(
    columns: Mapping[str, NDArray[Any]],
    types: Mapping[str, Mapping[str, Any]],
    features: Sequence[Mapping[str, Any]],
) -> Iterator[Any]:
    """Each feature's values. `columns` has numbers, times in seconds, and labels as typed.

    A missing cell, or a column that is not given, takes the feature's `fill`.
    """
    labels = {name: types[name]["labels"] for name in columns if "labels" in types[name]}
    places = {name: label_places(columns[name], labels[name]) for name in labels}
    for feature in features:
        name = feature["column"]
        if name not in columns or feature.get("start", name) not in columns:
            values: Any = np.nan
        elif name in labels:
            is_category = places[name] == labels[name].index(feature["category"])
            values = np.where(places[name] == EMPTY, np.nan, is_category)
        else:
            values = time_input(feature, columns) if "measure" in feature else columns[name]
        yield np.where(np.isnan(values), feature["fill"], values)
