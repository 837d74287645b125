"""Regression and classification on a user's table."""

from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from evorun.problems.learning.base import (
    PicturedTask,
    Split,
    TableReader,
    check_filled,
    check_size,
    check_varies,
    split_rows,
)

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.inputs.cells import label_places, text_of
from evorun.inputs.column import Column, ColumnType
from evorun.inputs.kinds import counts_rows
from evorun.inputs.table import Table, counted, listed
from evorun.inputs.table_file import Columns, TableOptions
from evorun.learning.columns import Feature, ModelColumns
from evorun.learning.examples import Rows
from evorun.learning.feature_choice import category_features, number_feature, time_features
from evorun.learning.prediction import cell_notes, input_columns, name_columns, read_for
from evorun.learning.task import Data
from evorun.settings import InputFile, Whole

MAX_CATEGORIES = 100
MAX_INPUTS = 10_000


@dataclass
class _Inputs:
    columns: dict[str, Column] = field(default_factory=dict)
    features: list[Feature] = field(default_factory=list)
    types: dict[str, ColumnType] = field(default_factory=dict)
    # The reason for each column that gives none.
    left_out: dict[str, str] = field(default_factory=dict)

    def add(self, column: Column, training: Array, is_declared: bool) -> None:
        name, own = column.name, column.type
        known = column.values[training[~column.missing[training]]]
        if own.kind == "identifier" or not len(known):
            self.left_out[name] = "identifiers" if len(known) else "empty in the training rows"
            return
        if own.kind == "category":
            counts = Counter(known.tolist())
            if len(counts) > MAX_CATEGORIES and not is_declared:
                self.left_out[name] = f"over {MAX_CATEGORIES} categories"
                return
            self.features += category_features(name, counts)
            own = own.model_copy(update={"labels": sorted(counts, key=str.casefold)})
        elif own.kind == "number":
            self.features.append(number_feature(name, known))
        self.columns[name], self.types[name] = column, own


class TableTask(TableReader, PicturedTask):
    """Regression on the user's table, and the base of classification."""

    ignore: Columns
    split: Split
    shuffle: bool
    instance: Whole
    test_file: InputFile | None

    classifies: ClassVar[bool] = False

    def table(self) -> Table:
        table = self.read_table(self.file, [self.target])
        table.assumes_points = self.recorded is not None
        if self.recorded:
            table.rename(self.recorded.columns)
        return table

    def _target(self, table: Table, name: str) -> Column:
        if self.classifies:
            return table.labels(name)
        cells = table.raw(name)
        if table.kind(name) != "number" and not any(text[:1].isdigit() for text in cells.texts):
            raise InputError(
                f"{table.path}: '{name}' holds text, such as '{max(cells.texts[:5])}'. "
                "Use problem=classification, or choose another problem.target."
            )
        return table.column(name, ColumnType(kind="number"))

    def _classes(self, target: Column, rows: Array) -> list[str] | None:
        if not self.classifies:
            return None
        found = sorted(set(target.values[rows].tolist()))
        if len(found) > MAX_CATEGORIES:
            raise InputError(
                f"'{target.name}' has {len(found):,} classes, past the limit of {MAX_CATEGORIES}. "
                "Is it problem=regression, or another problem.target?"
            )
        labels = list(map(text_of, found))
        return sorted(labels, key=str.casefold) if target.values.dtype == object else labels

    def _numbers_rows(self, table: Table, column: Column, candidates: int) -> bool:
        """A first column of 1, 2, 3 may be a true input of a formula, but is no sign of a class."""
        doubtful = (self.classifies and candidates > 1) or (not table.has_header and candidates > 2)
        is_first = column.name == next(iter(table.cells)) and column.type.kind == "number"
        rises = is_first and column.values[0] in (0, 1) and (np.diff(column.values) > 0).all()
        return bool(doubtful and rises and counts_rows(column.values))

    def _inputs(self, table: Table, target: str, training: Array) -> _Inputs:
        inputs, declared = _Inputs(), table.declared or {}
        names = [name for name in table.names if name != target]
        for column in map(table.column, names):
            if column.name not in declared and self._numbers_rows(table, column, len(names)):
                inputs.left_out[column.name] = "row numbers"
            else:
                inputs.add(column, training, column.name in declared)
        times = [column for column in inputs.columns.values() if column.type.kind == "time"]
        inputs.features += time_features(times, training)
        count = len(inputs.features)
        if not 0 < len({feature.name for feature in inputs.features}) == count <= MAX_INPUTS:
            reasons = listed([f"'{name}' ({why})" for name, why in inputs.left_out.items()])
            hint = f" Left out: {reasons}; problem.types overrides that." if reasons else ""
            raise InputError(
                f"{self.file} must have from 1 to {MAX_INPUTS:,} inputs beside '{target}', each "
                f"with its own name. It has {count:,}.{hint}"
            )
        return inputs

    def _rows(self, columns: ModelColumns, cells: dict[str, Column], target: Column) -> Rows:
        targets = target.values
        if columns.classes is not None:
            # A class that no training row has can only be got wrong.
            targets = np.maximum(label_places(targets, columns.classes), -1).astype(float)
        values = {name: column.values for name, column in cells.items()}
        return Rows(columns.inputs(values, len(targets)), targets)

    def _test_rows(self, columns: ModelColumns, usual: ColumnType, notes: list[str]) -> Rows:
        assert self.test_file
        types = columns.input_types | {columns.target: usual}
        # problem.sheet is for problem.file.
        options = TableOptions(header=self.header, types=self.types)
        table = read_for(self.test_file, columns, list(types), options)
        table.refuse_totals()
        name_columns(table, columns, has_target=True)
        cells = input_columns(options.apply_to(table, strict=False), types, "problem.test_file")
        target = cells.pop(columns.target)
        notes.append(f"The test rows are the {(~target.missing).sum():,} of {self.test_file.name}.")
        filled = cell_notes(columns, cells, ~target.missing)
        notes += [f"In {self.test_file.name}: {note}" for note in filled]
        return self._rows(columns, cells, target)[~target.missing]

    def _split(self, rows: Array) -> list[Array]:
        if self.shuffle:
            rows = rows[np.random.default_rng(self.instance).permutation(len(rows))]
        split = self.split
        if self.test_file and max(split) <= 1:
            # The file's own share of test rows goes to the other two.
            split = [share * sum(split) / (sum(split[:2]) or 1) for share in split[:2]]
        return split_rows(rows, split)

    def load(self) -> Data:
        table = self.table()
        wanted = self.recorded.target if self.recorded else self.target or table.last_name
        target = self._target(table, table.find(wanted, "problem.target"))
        check_filled(table, target)
        parts = self._split(np.flatnonzero(~target.missing))
        if columns := self.recorded:
            inputs = _Inputs(input_columns(table, columns.input_types, "problem.file"))
        else:
            inputs = self._inputs(table, target.name, parts[0])
            columns = ModelColumns(
                features=inputs.features,
                target=target.name,
                classes=self._classes(target, np.r_[parts[0], parts[1]]),
                columns=list(table.cells),
                types=inputs.types,
            )
        check_size(len(table.lines), len(columns.features))
        notes = table.notes([*inputs.columns.values(), target], inputs.left_out)
        # The file's text would double the memory from here on.
        del table
        rows = self._rows(columns, inputs.columns, target)
        train, validation, test = (rows[part] for part in parts)
        check_varies(train.targets, f"'{target.name}'")
        notes += _row_notes(columns, target, parts)
        notes += cell_notes(columns, inputs.columns, ~target.missing)
        if self.test_file:
            usual = target.type.model_copy(update={"labels": columns.classes})
            test = self._test_rows(columns, usual, notes)
        return Data(columns, train, validation, test, notes)


def _row_notes(columns: ModelColumns, target: Column, parts: list[Array]) -> list[str]:
    train, validation, test = map(len, parts)
    note = f"The target is '{target.name}': {counted(train, 'row')} train, {validation:,} validate"
    note += f" and {test:,} test."
    if unlabelled := int(target.missing.sum()):
        note += f" Dropped: {counted(unlabelled, 'row')} with no '{target.name}'."
    timed = [feature.name for feature in columns.features if feature.measure]
    return [note, *([f"Inputs made from times: {listed(timed)}."] if timed else [])]


class Classification(TableTask):
    """Classification on the user's table."""

    classifies = True
