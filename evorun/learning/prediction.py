"""A saved model applied to the rows of a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.cells import EMPTY, UNSEEN, label_places
from evorun.inputs.column import Column, ColumnType
from evorun.inputs.headings import match_name, match_names, plain_name
from evorun.inputs.table import Table, counted, listed, naming, read_sheet, table_in
from evorun.inputs.table_file import TableOptions
from evorun.learning.columns import ModelColumns
from evorun.learning.model import Model
from evorun.learning.series import Timeline, gap_note, time_order, without_gaps
from evorun.learning.time_axis import time_axis


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's predictions for a table, with notes on what was filled in."""

    # The table's rows, in the order of the values.
    rows: Array
    values: Array
    notes: list[str]


def name_columns(table: Table, columns: ModelColumns, has_target: bool) -> None:
    """A table without a header takes the names of the training table's columns."""
    # Before models saved their types, the header of some tables was taken for a title.
    header = columns.columns
    unnamed = [f"x{at + 1}" for at in range(len(header))]
    if columns.types is None and header == unnamed and unnamed[-1] not in table.cells:
        table.rename(unnamed)
    if table.has_header:
        return
    inputs = [name for name in header if name != columns.target]
    choices = [header] if has_target else [header, inputs, columns.used_columns]
    for names in choices:
        if table.rename(names):
            return
    raise InputError(
        f"{table.path} has {len(table.cells)} columns and no header. Name them, or give these in "
        f"order: {listed(choices[-1])}."
    )


def _in_its_unit(table: Table, name: str, usual: ColumnType) -> Column:
    column = table.column(name, usual)
    unit, sizes = column.type.unit, column.values
    # A workbook holds 5% as 0.05.
    may_be_shares = usual.unit == "%" and not unit and 0 < np.nanmax(np.abs(sizes), initial=0) <= 1
    if may_be_shares or (unit and usual.unit not in (None, unit)):
        now, then = (f"in {each}" if each else "without a unit" for each in (unit, usual.unit))
        raise InputError(
            f"{table.path}: column '{name}' is {now}, but the model learnt it {then}. Convert it."
        )
    if usual.kind == "time" and column.type.dateless != usual.dateless and not column.missing.all():
        wanted = "times of day" if usual.dateless else "dates"
        raise InputError(
            f"{table.path}: column '{name}' must hold {wanted}, as it did in training."
        )
    return column


def input_columns(table: Table, types: Mapping[str, ColumnType], key: str) -> dict[str, Column]:
    """The columns of these names, read as a model knows them."""
    found = match_names(types, table.cells)
    for name in (name for name, own in found.items() if own is None):
        there = listed(list(table.cells))
        raise InputError(f"{key}: {table.path} has no column '{name}'. It has {there}.")
    return {name: _in_its_unit(table, str(own), types[name]) for name, own in found.items()}


def read_for(
    path: Path, columns: ModelColumns, needed: Sequence[str], options: TableOptions
) -> Table:
    """A table with the `needed` columns of a model. Its labels keep their spelling."""
    sheet = read_sheet(path, options.sheet, len(needed) <= 1)
    labelled = [name for name, own in columns.input_types.items() if own.kind != "number"]
    labelled += [columns.target] if columns.classes else []
    plain = set(map(plain_name, labelled))

    def as_text(name: str) -> bool:
        return plain_name(name) in plain or (not name and bool(plain)) or options.declares(name)

    return table_in(sheet, options.header, naming(needed), as_text)


def _stand_in(columns: ModelColumns, name: str) -> str:
    own, features = columns.input_types[name], [f for f in columns.features if f.column == name]
    if own.kind != "category":
        return f"the training median{f', {features[0].fill:.6g}' * (own.kind == 'number')}"
    marked = [feature.category for feature in features if feature.fill]
    others = [label for label in own.labels or () if label not in {f.category for f in features}]
    return f"'{(marked + others)[0]}'" if marked or others else "the commonest category"


def _unknown_labels(values: Array, labels: list[str]) -> tuple[int, list[str]]:
    """How many cells are missing, and each label that is not among these, with its count."""
    counts = Counter(values.tolist()).most_common()
    places = label_places(np.array([label for label, _ in counts], object), labels)
    empty = sum(count for _, count in compress(counts, places == EMPTY))
    unseen = compress(counts, places == UNSEEN)
    return empty, [f"'{label}' ({counted(count, 'row')})" for label, count in unseen]


def cell_notes(
    columns: ModelColumns, cells: dict[str, Column], rows: Array | slice
) -> Iterator[str]:
    """Of the cells that were filled in, and of the categories that no training row had."""
    filled = []
    for name, column in cells.items():
        values, labels = column.values[rows], columns.input_types[name].labels
        empty, unseen = _unknown_labels(values, labels) if labels else (np.isnan(values).sum(), [])
        if empty:
            filled.append(f"{empty:,} in '{name}' (as {_stand_in(columns, name)})")
        # A model without saved types knows only one of two categories.
        if unseen and columns.types:
            taken = f"'{labels[0]}'" if labels and len(labels) == 2 else "none of the known ones"
            yield f"Unseen categories in '{name}', which are taken as {taken}: {listed(unseen)}."
    if filled:
        yield f"Missing cells are filled in: {listed(filled)}."


def _from_columns(model: Model, table: Table) -> Predictions:
    columns, needed = model.table, model.needed_columns()
    name_columns(table, columns, has_target=False)
    cells = input_columns(table, {name: columns.input_types[name] for name in needed}, "predict")
    inputs = columns.inputs({name: c.values for name, c in cells.items()}, len(table.lines))
    notes = list(cell_notes(columns, cells, slice(None)))
    for name, column in cells.items():
        if (unit := columns.input_types[name].unit) and not column.type.unit:
            notes.append(f"Column '{name}' has no unit, and is taken to be in {unit}.")
    return Predictions(np.arange(len(inputs)), model.predict(inputs), notes)


def _from_series(model: Model, table: Table, lags: list[int]) -> Predictions:
    """Each row gets the forecast that is made from it."""
    columns, types = model.table, model.table.types or {}
    if not table.has_header:
        table.rename(columns.columns)
    names = list(table.cells)
    # The series of a file without a header is called x.
    is_last = columns.target not in names and (columns.target == "x" or not table.has_header)
    by_name = len(names) > 1 and not is_last
    name = table.find(columns.target if by_name else "-1", "predict")
    values = _in_its_unit(table, name, types.get(columns.target, ColumnType(kind="number"))).values
    chosen = match_name(columns.time[0], names) if columns.time else None
    # A model that was trained in the file's order is applied in it.
    axis = None if columns.time == [] else time_axis(table, name, chosen, types)
    rows = time_order(table, axis, values)
    timeline, spacing = without_gaps(values[rows]), columns.spacing
    if axis and spacing and len(rows) and axis.are_dates == (spacing.unit != "number"):
        timeline = Timeline(values[rows], spacing.places(axis.times[rows]))
    inputs = timeline.lagged(np.arange(len(rows)), lags)
    lacking = np.isnan(inputs[:, sorted(model.used_inputs())]).any(axis=1)
    forecasts = np.where(lacking, np.nan, model.predict(np.nan_to_num(inputs)))
    notes = [gap_note(timeline, table.lines[rows])]
    if lacking.any():
        step = f", at steps of {spacing}" if axis and spacing else ""
        notes.append(f"{counted(lacking.sum(), 'row')} lack an earlier value that is needed{step}.")
    return Predictions(rows, forecasts, list(filter(None, notes)))


def predictions_for(model: Model, table: Table) -> Predictions:
    """A series is forecast from its own past, unless the table has the lagged values ready."""
    columns, names = model.table, set(table.cells)
    has_lags = names >= set(model.needed_columns()) and not names.isdisjoint(columns.used_columns)
    if columns.lags is None or has_lags:
        return _from_columns(model, table)
    return _from_series(model, table, columns.lags)
