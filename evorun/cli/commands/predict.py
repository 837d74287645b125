"""evorun predict DIR FILE [KEY=VALUE ...]"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from evorun.analysis.models import read_model
from evorun.cli.text import say
from evorun.compiled import Array
from evorun.config.layers import layer_of, section
from evorun.config.overrides import combinations, parse_overrides
from evorun.errors import InputError
from evorun.inputs.table import Table, counted, listed
from evorun.inputs.table_file import TableOptions
from evorun.learning.model import MODEL_FILE
from evorun.learning.prediction import predictions_for, read_for
from evorun.records.files import csv_text
from evorun.records.folder import RunFolder
from evorun.records.study import is_study
from evorun.settings import validate

PRINTED_ROWS = 50_000


def _model_file(path: Path) -> Path:
    if path.is_file():
        return path
    if is_study(path):
        raise InputError(f"{path} is a study. Name one of its runs' folders.")
    if not (file := RunFolder(path).best / MODEL_FILE).is_file():
        raise InputError(f"{path} has no best/{MODEL_FILE}: it is not a run of a learning task.")
    return file


def _options(words: list[str]) -> TableOptions:
    layer = layer_of(combinations(parse_overrides(words, multirun=False))[0])
    if layer.keys() - {"problem"} or not all("=" in word for word in words):
        raise InputError("predict takes only problem.sheet, .header, .ignore and .types.")
    return validate(TableOptions, section(layer, "problem"), "problem")


def _plain(value: Any) -> Any:
    """A workbook holds whole numbers as floats."""
    is_whole = isinstance(value, float) and value % 1 == 0 and abs(value) < 1e15
    return int(value) if is_whole else value


def _rows_as_typed(table: Table, places: list[int], order: Array) -> Iterator[list[Any]]:
    rows = islice(table.sheet.rows(int(table.lines[0]) - 1), len(table.lines))
    cells = ([row.cells[at] for at in places] for row in rows)
    if table.sheet.separator is None:
        cells = (list(map(_plain, row)) for row in cells)
    if np.array_equal(order, np.arange(len(table.lines))):
        return cells
    return map(list(cells).__getitem__, order.tolist())


def predict(words: list[str]) -> int:
    model, options = read_model(_model_file(Path(words[0]))), _options(words[2:])
    columns = model.table
    needed = [columns.target] if columns.lags else model.needed_columns()
    table = options.apply_to(read_for(Path(words[1]), columns, needed, options))
    found = predictions_for(model, table)
    undefined = ~np.isfinite(found.values)
    if classes := columns.classes:
        numbers = np.where(undefined, -1, found.values).astype(int)
        answers = np.array([*classes, ""], object)[numbers]
    else:
        answers = np.where(undefined, "", found.values.astype(object))
    names = [f"{name}_given" if name == "prediction" else name for name in table.cells]
    index = [] if table.index is None else [table.index[0]]
    sys.stdout.write(csv_text([[*[""] * len(index), *names, "prediction"]]))
    rows = _rows_as_typed(table, index + table.places, found.rows)
    for start in range(0, len(answers), PRINTED_ROWS):
        part = zip(answers[start : start + PRINTED_ROWS].tolist(), rows, strict=False)
        sys.stdout.write(csv_text([*row, _plain(answer)] for answer, row in part))
    for note in found.notes:
        say(note)
    if undefined.any():
        lines = listed(list(map(str, table.lines[found.rows][undefined].tolist())))
        count = counted(undefined.sum(), "row")
        say(f"The prediction is undefined, and left empty, in {count}: line {lines}.")
    return 0
