"""What an evaluation gives beside its objective: the value of each constraint, and residuals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from evorun.compiled import Array
from evorun.engine.snapshot import PythonState


class Response(NamedTuple):
    """Vectors for one point, or matrices with a row for each point."""

    # Each is met at or below 0.
    constraints: Array
    # Each is met within the tolerance of 0.
    equalities: Array
    # The objective is the sum of their squares.
    residuals: Array


def _stacked(rows: dict[int, Array], count: int) -> Array:
    width = max(map(len, rows.values()), default=0)
    matrix = np.full((count, width), np.nan)
    for row, values in rows.items():
        if len(values) == width and row < count:
            matrix[row] = values
    return matrix


class Responses(PythonState):
    """The capability `responses`. The problem fills it in by row, as it scores a batch.

    A method that asks for it holds it in its state, so that a batch can be paused halfway.
    """

    def __init__(self, tolerance: float = 0.0) -> None:
        self.tolerance = tolerance
        self.rows: dict[int, Response] = {}

    def of_batch(self, size: int) -> Response:
        """A row has NaN where it failed, or where it gave fewer values than another."""
        parts = ({row: each[part] for row, each in self.rows.items()} for part in range(3))
        return Response(*(_stacked(rows, size) for rows in parts))

    def dump(self) -> dict[str, Any]:
        return {
            f"response{row}_{part}": values
            for row, response in self.rows.items()
            for part, values in enumerate(response)
        }

    def load(self, saved: Mapping[str, Any]) -> None:
        names = {name[:-2] for name in saved if name.startswith("response")}
        self.rows = {
            int(name.removeprefix("response")): Response(
                *(np.array(saved[f"{name}_{part}"]) for part in range(3))
            )
            for name in names
        }
