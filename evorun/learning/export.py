"""model.py: a model as a Python module that needs only NumPy."""

import ast
import inspect
from types import ModuleType

from evorun.inputs import cells, times
from evorun.learning import features
from evorun.learning.columns import ModelColumns

_MODULE = '''"""A model found by evorun. It needs only NumPy.

predict(table) takes a mapping of column names to values, such as a pandas frame, or a 2-D array
whose columns are in the order of COLUMNS. It returns a prediction for each row. A cell may be a
number, a time, or text as it stood in the training file.
"""

from __future__ import annotations

import itertools
import math
import re
import unicodedata
from collections import defaultdict

import numpy as np

COLUMNS = {columns!r}
# The columns on which a prediction depends.
NEEDED = {needed!r}
TYPES = {{
{types}
}}
INPUTS = [
{inputs}
]
CLASSES = {classes!r}


{outputs}

def predict(table):
    if not hasattr(table, "keys"):
        table = np.asarray(table, getattr(table, "dtype", object))
        table = dict(zip(COLUMNS, table.reshape(-1, len(COLUMNS)).T))
    keys = {{text_of(key): key for key in table.keys()}}
    columns = {{name: _column(name, table[keys.get(name, name)]) for name in NEEDED}}
    rows = np.zeros(max(np.size(table[key]) for key in table.keys()))
    inputs = [rows + values for values in model_inputs(columns, TYPES, INPUTS)]
    with np.errstate(all="ignore"):
        values = np.array([rows + value for value in outputs(inputs)])
    if CLASSES is None:
        return values[0]
    chosen = values.argmax(axis=0) if len(values) > 1 else (values[0] > 0).astype(int)
    undefined = np.isnan(values).any(axis=0)
    labels = np.array(CLASSES)[chosen]
    return np.where(undefined, None, labels) if undefined.any() else labels


def _column(name, cells):
    own = TYPES[name]
    cells = np.atleast_1d(np.asarray(cells, None if hasattr(cells, "dtype") else object))
    cells = cells.astype(str) if cells.dtype.kind == "M" else cells
    if own["kind"] == "category":
        return cells
    if own["kind"] == "number" and cells.dtype.kind in "biuf":
        return cells.astype(float)
    texts = list(map(text_of, cells.tolist()))
    if own["kind"] == "number":
        readings, units = number_readings(cells.tolist())
        usual = own.get("decimal_mark", ".")
        for unit in set(units) - {{"", own.get("unit")}} if "unit" in own else ():
            raise ValueError(f"{{name}} is in {{unit}}, but was in {{own['unit'] or 'no unit'}}")
    else:
        usual, words = own.get("date_order"), ENGLISH | own.get("words", {{}})
        readings = time_readings(with_separators(texts, bool(usual)), words)
    given = np.array([text not in NO_VALUE for text in texts], bool)
    whole = {{way: values for way, values in readings.items() if np.isfinite(values[given]).all()}}
    if usual in whole:
        return whole[usual]
    if len({{values.tobytes() for values in whole.values()}}) != 1:
        raise ValueError(f"{{name}} must hold a {{own['kind']}} that reads one way in each row")
    return whole.popitem()[1]


# The rest is evorun's own code for reading cells, with which the model was trained.

{copied}'''


def _label(text: str) -> int | float | str:
    for number in (int, float):
        try:
            return number(text) if str(number(text)) == text not in ("nan", "inf", "-inf") else text
        except ValueError:
            continue
    return text


def _below_imports(module: ModuleType) -> str:
    source = inspect.getsource(module)
    imports = (n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom))
    return source.split("\n", max(node.end_lineno or 0 for node in imports))[-1].lstrip("\n")


def module_text(columns: ModelColumns, needed: list[str], outputs: str) -> str:
    """`outputs` is the source of that function. Users' text appears only through repr."""
    types, inputs = columns.plain()
    has_times = any(feature.measure for feature in columns.features)
    return _MODULE.format(
        columns=columns.used_columns,
        needed=needed,
        types="\n".join(f"    {name!r}: {own!r}," for name, own in types.items()),
        inputs="\n".join(f"    {feature!r}," for feature in inputs),
        classes=columns.classes and list(map(_label, columns.classes)),
        outputs=outputs,
        copied="\n\n".join(map(_below_imports, [cells, *[times] * has_times, features])),
    )
