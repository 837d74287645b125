"""evorun predict RUN FILE"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from evorun.analysis.models import read_model
from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.table import Table, is_text, read_table
from evorun.learning.model import MODEL_FILE
from evorun.learning.schema import Schema, label_text
from evorun.learning.series import in_time_order, lagged, series_in
from evorun.records.files import csv_text
from evorun.records.folder import RunFolder
from evorun.records.study import is_study

PRINTED_ROWS = 50_000


def _model_file(path: Path) -> Path:
    if path.is_file():
        return path
    if is_study(path):
        raise InputError(f"{path} is a study. Name one of its runs' folders.")
    if not (file := RunFolder(path).best / MODEL_FILE).is_file():
        raise InputError(f"{path} has no best/{MODEL_FILE}: it is not a run of a learning task.")
    return file


def _inputs(schema: Schema, table: Table) -> tuple[Table, Array]:
    """A series is forecast from each of its rows, unless the table has the lagged values ready."""
    if schema.lags is None or set(schema.used_columns) <= set(table.columns):
        return table, schema.inputs(table, "predict")
    wanted = schema.target if table.has_header and len(table.columns) > 1 else -1
    table = in_time_order(table, name := table.find(wanted, "predict"), None)
    return table, lagged(np.r_[[np.nan] * max(schema.lags), series_in(table, name)], schema.lags)


def _cells(values: Array) -> list[Any]:
    if is_text(values):
        return list(values)
    return [
        "" if v != v else int(v) if v % 1 == 0 and abs(v) < 1e15 else v for v in values.tolist()
    ]


def _labels(classes: list[str], numbers: Array) -> Array:
    """A number stays one, so that a minus sign is not guarded as a formula's."""
    try:
        labels = np.array([*map(float, classes), np.nan])
        if list(map(label_text, labels[:-1])) != classes:
            raise ValueError("they would be written differently")
    except ValueError:
        labels = np.array([*classes, ""], object)
    return np.asarray(labels[np.nan_to_num(numbers, nan=-1).astype(int)])


def predict(words: list[str]) -> int:
    if len(words) != 2:
        raise InputError("Give a run and a table: evorun predict DIR FILE.")
    model = read_model(_model_file(Path(words[0])))
    table, inputs = _inputs(model.table, read_table(Path(words[1])))
    predictions = model.predict(inputs)
    predictions[np.isnan(inputs).any(axis=1)] = np.nan
    if classes := model.table.classes:
        predictions = _labels(classes, predictions)
    names = [f"{name}_given" if name == "prediction" else name for name in table.columns]
    sys.stdout.write(csv_text([[*names, "prediction"]]))
    for start in range(0, len(inputs), PRINTED_ROWS):
        columns = [
            each[start : start + PRINTED_ROWS] for each in (*table.columns.values(), predictions)
        ]
        sys.stdout.write(csv_text(zip(*map(_cells, columns), strict=True)))
    return 0
