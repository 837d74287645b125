"""A learning task, once it is known what kind of model is sought."""

from pathlib import Path
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, Struct, inline, summing_kernel
from evorun.engine.interfaces import Problem
from evorun.errors import IncompatibleError
from evorun.inputs.solutions import saved_solution
from evorun.learning.examples import Blocks, Examples
from evorun.learning.model import MODEL_FILE, MODULE_FILE, Model
from evorun.learning.task import LearningTask, measures
from evorun.records.files import checksum, csv_text, record_text

FIT_FILE = "fit.csv"
PICTURED_ROWS = 3000
# Each size up to this has a size class of its own. Larger ones share classes.
EXACT_SIZE_CLASSES, SIZE_CLASSES = 100, 128


@summing_kernel
def squared_error(outputs: Array, targets: Array, weights: Array) -> float:
    total = weights[0] - weights[0]
    for row in range(len(outputs)):
        miss = outputs[row] - targets[row]
        total += weights[row] * miss * miss
    return float(total)


@inline
def is_wrong(outputs: Array, targets: Array, row: int) -> bool:
    """Both are by output, then by row."""
    if len(outputs) == 1:
        return bool((outputs[0, row] > 0) != (targets[0, row] > 0))
    chosen = 0
    for output in range(1, len(outputs)):
        chosen = output if outputs[output, row] > outputs[chosen, row] else chosen
    return bool(targets[chosen, row] < 0)


class Validation(Struct):
    """Measures a model's outputs on the selection rows."""

    rows: Blocks
    outputs: Array
    classifies: bool
    spread: float
    rounding: float


def validation_of(examples: Examples, rows: Blocks) -> Validation:
    return Validation(
        rows=rows,
        outputs=np.zeros_like(rows.targets),
        classifies=bool(examples.columns.classes),
        spread=examples.spread,
        rounding=examples.rounding(np.float64),
    )


@summing_kernel
def validation_error(validation: Validation) -> float:
    """The error rate, or the RMSE over the training targets' spread. NaN if an output is."""
    rows, total, count = validation.rows, 0.0, 0
    for block in range(len(rows.counts)):
        outputs, targets = validation.outputs[block], rows.targets[block]
        count += rows.counts[block]
        if not validation.classifies:
            total += squared_error(outputs[0], targets[0], rows.weights[block, 0])
            continue
        for row in range(rows.counts[block]):
            total += is_wrong(outputs, targets, row)
            for output in range(len(outputs)):
                total += np.nan if np.isnan(outputs[output, row]) else 0.0
    error = total / count if validation.classifies else np.sqrt(total / count) / validation.spread
    return 0.0 if error < validation.rounding else error


@inline
def size_class_of(size: int) -> int:
    return int(
        min(
            size,
            EXACT_SIZE_CLASSES + int(4 * np.log2(max(1, size / EXACT_SIZE_CLASSES))),
            SIZE_CLASSES - 1,
        )
    )


def task_of(problem: Problem) -> LearningTask:
    if not isinstance(problem, LearningTask):
        raise IncompatibleError("This encoding needs a learning task.")
    return problem


class ModelProblem(Problem):
    """The base of the problems whose points are models for a learning task."""

    task: LearningTask

    @property
    def examples(self) -> Examples:
        return self.task.examples

    def model(self, point: Array) -> Model:
        raise NotImplementedError

    def objective(self) -> Routine:
        raise NotImplementedError

    def input_files(self) -> dict[str, Any]:
        return self.task.input_files()

    def notes(self) -> list[str]:
        return self.task.notes()

    def capability(self, name: str) -> Any:
        return self.examples if name == "examples" else None

    @property
    def best_possible(self) -> float | None:
        return self.task.best_possible

    @property
    def default_target(self) -> float | None:
        """A few validation rows can all be classified right by luck."""
        examples = self.examples
        return None if examples.columns.classes and len(examples.validation) else 0.0

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        return saved_solution(path)

    def metrics(self, point: Array) -> dict[str, Any]:
        return self.measured(self.model(point))

    def measured(self, model: Model) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for split, rows in self.task.data.splits.items():
            predictions = model.predict(rows.inputs)
            values = measures(model.table, predictions, rows.targets)
            found |= {f"{split}_{name}": value for name, value in values.items()}
            if undefined := int((~np.isfinite(predictions)).sum()):
                found[f"{split}_undefined_rows"] = undefined
        return found | self.task.further_metrics(model.predict)

    def held_out(self, model: Model, name: str) -> dict[str, Any]:
        """Another model's error on the last split."""
        split, rows = [*self.task.data.splits.items()][-1]
        measure, error = [*measures(model.table, model.predict(rows.inputs), rows.targets).items()][
            -1
        ]
        return {f"{name}_{split}_{measure}": error}

    def _fit_table(self, model: Model) -> str:
        """What the pictures need: some rows of each split, with at most two of their inputs."""
        shown = min(2, len(model.table.features))
        table: list[Any] = [["split", "target", "prediction", *("input_1", "input_2")[:shown]]]
        for split, rows in self.task.data.splits.items():
            rows = rows[:: -(-len(rows) // PICTURED_ROWS)]
            cells = np.c_[rows.targets, model.predict(rows.inputs), rows.inputs[:, :shown]]
            table += [[split, *row] for row in cells.tolist()]
        return csv_text(table)

    def artifacts(self, point: Array) -> dict[str, str]:
        model = self.model(point)
        module = model.module()
        # With the module's checksum, `verify` can check it without running it.
        record = {"model": model.model_dump(), "module": checksum(module.encode())}
        return {
            MODEL_FILE: record_text(record),
            MODULE_FILE: module,
            FIT_FILE: self._fit_table(model),
        }
