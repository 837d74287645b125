"""Evaluated points, and all else that the stages of one run share."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from evorun.algorithms.numeric.portfolio import SAME_OPTIMUM
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array

# A violation and a cost. The lesser pair is the better.
Rank = tuple[float, float]
UNRANKED = np.inf, np.inf


@dataclass
class Samples:
    """Points of the unit cube with their results, a row for each. An int index gives one row."""

    points: Array
    # The cost, then each constraint as g <= 0, then any residuals. All are NaN in a row that no
    # model can use, as where the evaluation failed.
    values: Array
    # The engine's ranking of each row.
    costs: Array
    violations: Array

    @classmethod
    def unscored(cls, points: Array) -> "Samples":
        worst = np.full(len(points), np.inf)
        return cls(points, np.full((len(points), 1), np.nan), worst, worst)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Any) -> "Samples":
        parts = self.points[rows], self.values[rows], self.costs[rows], self.violations[rows]
        return Samples(*parts)

    def __add__(self, more: "Samples") -> "Samples":
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return Samples(*map(np.concatenate, pairs))

    @property
    def usable(self) -> Array:
        return np.asarray(~np.isnan(self.values[..., 0]))

    @property
    def rank(self) -> Rank:
        """Of one row."""
        return float(self.violations), float(self.costs)

    def modelled(self, shared: "Shared") -> "Samples":
        """Without the residuals, which surrogate models do not use."""
        return replace(self, values=self.values[:, : 1 + len(shared.room)])

    def with_columns(self, columns: int) -> "Samples":
        """Rows that have another number of values are of no use to a model."""
        if self.values.shape[1] == columns:
            return self
        return replace(self, values=np.full((len(self), columns), np.nan))

    def order(self) -> Array:
        return np.lexsort((self.costs, self.violations))

    def best(self) -> "Samples":
        return self[self.order()[0] if len(self.costs) > 1 else 0]


@dataclass
class Shared:
    """What every stage may know."""

    cube: UnitCube
    rng: Generator
    # The stages that the run may use.
    stages: list[str]
    # The evaluations that it is planned for, and those that it has spent.
    horizon: int
    spent: int
    # A stage proposes a multiple of this many points, where it can.
    batch: int
    # The one best row so far.
    best: Samples
    # The latest rows without their residuals, for surrogate models.
    archive: Samples
    # How many values an evaluation has. 0 until that is known.
    columns: int = 0
    # For each constraint: the most by which a step may aim inside it. An equality within a
    # tolerance is two constraints, with that little room between them.
    room: Array = field(default_factory=lambda: np.zeros(0))
    # The relative error of the objective's values.
    precision: float = float(np.finfo(float).eps)
    is_costly: bool = False
    is_noisy: bool = False
    has_repeated: bool = False
    has_undeclared_noise: bool = False

    @property
    def constraints(self) -> slice:
        """Their columns among the values."""
        return slice(1, 1 + len(self.room))

    @property
    def residuals(self) -> slice:
        return slice(1 + len(self.room), None)

    def expect(self, columns: int, room: Array) -> None:
        """The first usable evaluation shows how many values there are."""
        self.columns, self.room = columns, room
        self.archive = self.archive.with_columns(1 + len(room))
        self.best = replace(self.best, values=np.full(columns, np.nan))

    @property
    def has_residuals(self) -> bool:
        return self.columns > 1 + len(self.room)

    def has_gained_since(self, rank: Rank) -> bool:
        """By more than a closer look at the same local optimum would."""
        violation, cost = self.best.rank
        return violation < rank[0] or rank[1] - cost > SAME_OPTIMUM * abs(cost)

    def whole_batches(self, count: int) -> int:
        return -(-count // self.batch) * self.batch


@dataclass
class Stage:
    """One search, from its start until it has converged or is given up."""

    name: ClassVar[str]
    shared: Shared
    ended: bool = field(default=False, kw_only=True)

    def ask(self) -> Array:
        """The points to evaluate next."""
        raise NotImplementedError

    def tell(self, samples: Samples) -> None:
        raise NotImplementedError
