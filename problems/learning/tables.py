"""Regression and classification on a user's table."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from evorun.problems.learning.base import PicturedTask, Split, check_size, check_varies, split_rows
from pydantic import BeforeValidator

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.learning.examples import Rows
from evorun.learning.schema import Feature, Schema, label_text
from evorun.learning.task import Data
from evorun.settings import InputFile, Whole

if TYPE_CHECKING:
    from evorun.inputs.table import Table

MAX_CATEGORIES = 100
MAX_INPUTS = 10_000
Columns = Annotated[list[str], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]


def _categories(cells: Array) -> Counter[str]:
    """In order of appearance. Letter case makes no new category."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for cell, count in Counter(cells[cells != ""].tolist()).items():
        counts[spellings.setdefault(cell.casefold(), cell)] += count
    return counts


def _features(name: str, cells: Array, notes: list[str]) -> list[Feature]:
    """From the training rows alone."""
    if cells.dtype != object:
        if (known := cells[~np.isnan(cells)]).size:
            return [Feature(column=name, fill=float(np.median(known)))]
    elif counts := _categories(cells):
        if len(counts) > min(MAX_CATEGORIES, max(10, counts.total() // 2)):
            notes.append(f"Column '{name}' is left out: its texts are too many to be categories.")
            return []
        # Of two categories, one says it all.
        kept = sorted(counts, key=str.casefold)[len(counts) == 2 :]
        commonest = counts.most_common(1)[0][0]
        return [Feature(column=name, category=each, fill=each == commonest) for each in kept]
    notes.append(f"Column '{name}' is left out: it is empty in the training rows.")
    return []


class TableTask(PicturedTask):
    file: InputFile
    target: str | None
    ignore: Columns
    header: bool | None
    split: Split
    shuffle: bool
    instance: Whole
    test_file: InputFile | None

    classifies: ClassVar[bool] = False

    def _labelled(self, table: "Table", target: str, notes: list[str]) -> "Table":
        from evorun.inputs.table import is_missing

        if (missing := is_missing(table.columns[target])).any():
            notes.append(
                f"{missing.sum():,} rows of {table.path.name} have no '{target}' and are left out."
            )
        return table.rows(~missing)

    def _classes(self, cells: Array, target: str) -> list[str] | None:
        if not self.classifies:
            return None
        found = (
            sorted(_categories(cells), key=str.casefold)
            if cells.dtype == object
            else np.unique(cells)
        )
        if len(found) > MAX_CATEGORIES:
            raise InputError(
                f"'{target}' has {len(found):,} classes, past the limit of {MAX_CATEGORIES}. "
                "Is it problem=regression, or another problem.target?"
            )
        return [label_text(each) for each in found]

    def _rows(self, table: "Table", schema: Schema, target: str, key: str) -> Rows:
        cells: Any = table.columns[target]
        if schema.classes is not None:
            # A class that no training row has can only be got wrong.
            numbers = {label.casefold(): number for number, label in enumerate(schema.classes)}
            known = {cell: numbers.get(label_text(cell).casefold(), -1) for cell in set(cells)}
            cells = np.array([known[cell] for cell in cells], float)
        elif cells.dtype == object:
            raise InputError(
                f"{table.path}: '{target}' holds text, such as '{cells[0]}'. "
                "Use problem=classification, or choose another problem.target."
            )
        return Rows(schema.inputs(table, key), cells)

    def _test_rows(self, schema: Schema, notes: list[str]) -> Rows:
        from evorun.inputs.table import read_table

        assert self.test_file
        table, key = read_table(self.test_file, self.header), "problem.test_file"
        if not table.has_header and len(table.columns) != len(schema.columns):
            raise InputError(
                f"{key} has no header, and not the {len(schema.columns)} columns of problem.file."
            )
        place = schema.target if table.has_header else schema.columns.index(schema.target) + 1
        target = table.find(place, key)
        return self._rows(self._labelled(table, target, notes), schema, target, key)

    def _split(self, rows: int) -> list[Array]:
        order = (
            np.random.default_rng(self.instance).permutation(rows)
            if self.shuffle
            else np.arange(rows)
        )
        split = self.split
        if self.test_file and max(split) <= 1:
            # The file's own share of test rows goes to the other two.
            split = [share * sum(split) / (sum(split[:2]) or 1) for share in split[:2]]
        return split_rows(order, split)

    def load(self) -> Data:
        from evorun.inputs.table import is_missing, read_table  # Imports pandas.

        notes: list[str] = []
        table = read_table(self.file, self.header)
        target = table.find(self.target or -1, "problem.target")
        ignored = {target, *(table.find(name, "problem.ignore") for name in self.ignore)}
        table = self._labelled(table, target, notes)
        parts = self._split(len(table.lines))
        features = [
            feature
            for name, cells in table.columns.items()
            if name not in ignored
            for feature in _features(name, cells[parts[0]], notes)
        ]
        if not 0 < len({feature.name for feature in features}) == len(features) <= MAX_INPUTS:
            raise InputError(
                f"{self.file} must have from 1 to {MAX_INPUTS:,} inputs beside '{target}', each "
                f"with its own name. It has {len(features):,}."
            )
        check_size(len(table.lines), len(features))
        schema = Schema(
            features=features,
            target=target,
            classes=self._classes(table.columns[target][np.r_[parts[0], parts[1]]], target),
            columns=list(table.columns),
        )
        rows = self._rows(table, schema, target, "problem.file")
        train, validation, test = (rows[part] for part in parts)
        check_varies(train.targets, f"'{target}'")
        gaps = {name: int(is_missing(table.columns[name]).sum()) for name in schema.used_columns}
        if gaps := {name: count for name, count in gaps.items() if count}:
            listed = ", ".join(f"{count:,} in '{name}'" for name, count in gaps.items())
            notes.append(
                f"Missing cells take the training rows' median or commonest value: {listed}."
            )
        if self.test_file:
            test = self._test_rows(schema, notes)
        return Data(schema, train, validation, test, notes)


class Classification(TableTask):
    classifies = True
