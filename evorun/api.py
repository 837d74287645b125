"""All that a plug-in written in NumPy imports. docs/plugins.md builds one of each kind."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evorun.compiled import Array, Routine
from evorun.encodings.reals import Boxed
from evorun.engine import interfaces
from evorun.engine.population import Population, outranks
from evorun.engine.random import Stream, next_word
from evorun.errors import IncompatibleError
from evorun.operators import roles
from evorun.settings import Count, Probability

KINDS = ("reals", "bits", "integers", "categories", "permutation")


@dataclass(frozen=True, eq=False)
class Space:
    """The genomes: rows of `dimension` values, each from its `low` to its `high` inclusive."""

    kind: str
    low: Array
    high: Array

    @classmethod
    def of(cls, space: interfaces.Space) -> Self:
        if space.kind not in KINDS:
            raise IncompatibleError(f"A plug-in from evorun.api cannot work on {space.kind}.")
        last = space.length - 1 if space.kind == "permutation" else 1
        limits = (space.box.low, space.box.high) if isinstance(space, Boxed) else (0, last)
        dtype = float if space.kind == "reals" else int
        low, high = (np.full(space.length, limit, dtype) for limit in limits)
        low.flags.writeable = high.flags.writeable = False
        return cls(space.kind, low, high)

    @property
    def dimension(self) -> int:
        return len(self.low)

    def sample(self, rng: Generator, count: int) -> Array:
        """That many genomes, drawn uniformly."""
        if self.kind == "permutation":
            return rng.permuted(np.tile(np.arange(self.dimension), (count, 1)), axis=1)
        shape = count, self.dimension
        if self.kind == "reals":
            return rng.uniform(self.low, self.high, shape)
        return rng.integers(self.low, self.high, shape, endpoint=True)

    def as_genomes(self, values: ArrayLike, maker: str, rows: int | None = None) -> Array:
        """What a plug-in returned, as rows that fit the genomes' type. The engine repairs them."""
        genomes = np.asarray(values, float)
        has_rows = genomes.ndim == 2 and len(genomes) == (rows or max(1, len(genomes)))
        if not has_rows or genomes.shape[1] != self.dimension:
            raise ValueError(
                f"{maker} must return {rows or 'one or more'} genome(s) of {self.dimension} "
                f"values each, but returned the shape {genomes.shape}"
            )
        if np.isnan(genomes).any():
            raise ValueError(f"{maker} returned NaN as a gene")
        return genomes if self.kind == "reals" else genomes.round().clip(self.low, self.high)


@dataclass(eq=False)
class Batch:
    """Evaluated genomes, one a row. It can be indexed and assigned to by row, as an array can."""

    genomes: Array
    # Lower is better. A failed evaluation has infinity. Several objectives have a column each.
    costs: Array
    # By how much the constraints are broken: 0 if none is, and infinity if the evaluation failed.
    violations: Array

    @classmethod
    def of(cls, group: Population) -> Self:
        """A copy of the rows in use."""
        rows, dtype = slice(group.size), float if group.genomes.dtype.kind == "f" else int
        costs = group.costs[rows, 0] if group.costs.shape[1] == 1 else group.costs[rows]
        return cls(group.genomes[rows].astype(dtype), costs.copy(), group.violations[rows].copy())

    def __len__(self) -> int:
        return len(self.genomes)

    def __getitem__(self, rows: Any) -> "Batch":
        return Batch(self.genomes[rows], self.costs[rows], self.violations[rows])

    def __setitem__(self, rows: Any, other: "Batch") -> None:
        self.genomes[rows], self.costs[rows] = other.genomes, other.costs
        self.violations[rows] = other.violations

    def beats(self, other: "Batch") -> Array:
        """Row by row: the lesser violation wins, and then the lower cost. A tie is no win."""
        rule: Any = outranks.source
        return np.asarray(rule(self.violations, self.costs, other.violations, other.costs))

    def order(self) -> Array:
        """The rows from the best to the worst, by the same rule."""
        return np.lexsort((self.costs.reshape(len(self), -1)[:, 0], self.violations))


class Algorithm(interfaces.Part):
    """A search method. Its fields are its settings, and all that changes belongs in `state`."""

    plugin: ClassVar[dict[str, Any]] = {"genomes": list(KINDS[:-1]), "migrates": True}
    # The evaluations that the run is planned for. It is filled in from the budget.
    horizon: Count | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"self.{name} would not be checkpointed; use state.{name}")

    def init(self, state: SimpleNamespace, space: Space, rng: Generator) -> None:
        """Set up the state."""

    def ask(self, state: SimpleNamespace, rng: Generator) -> ArrayLike:
        """The genomes to evaluate next, one a row."""
        raise NotImplementedError("define ask(self, state, rng)")

    def tell(self, state: SimpleNamespace, batch: Batch, rng: Generator) -> None:
        """Learn from them. `batch.genomes` holds what was evaluated, after any repair."""


def generator_from(stream: Stream) -> Generator:
    """It follows from the run's stream, which checkpoints save."""
    return np.random.default_rng(int(next_word(stream)))


class Selection(roles.Selection):
    """A way to choose parents."""

    def select(self, population: Batch, count: int, rng: Generator) -> ArrayLike:
        """The rows of `count` parents. Neighbours in it are mated."""
        raise NotImplementedError("define select(self, population, count, rng)")

    def _select(self, stream: Stream, group: Population, chosen: Array) -> None:
        rows = np.asarray(self.select(Batch.of(group), len(chosen), generator_from(stream)))
        if rows.shape != chosen.shape or rows.dtype.kind not in "iu":
            raise ValueError(f"select must return {len(chosen)} row numbers")
        chosen[:] = np.arange(group.size)[rows]

    def routine(self, task: interfaces.Task, population: int) -> Routine:
        return Routine(Selection._select, self)


def _store(values: ArrayLike, maker: str, space: Space, repair: Any, genomes: Array) -> None:
    genomes[:] = space.as_genomes(values, maker, len(genomes))
    repair(genomes)


class Crossover(roles.Crossover):
    """A way to make two offspring of two parents. It is applied with `probability`."""

    plugin: ClassVar[dict[str, Any]] = {"genomes": list(KINDS)}
    probability: Probability = 0.9

    def cross(self, first: Array, second: Array, space: Space, rng: Generator) -> ArrayLike:
        """The two offspring."""
        raise NotImplementedError("define cross(self, first, second, space, rng)")

    def routine(self, space: interfaces.Space) -> Routine:
        plain, repair = Space.of(space), space.repair()

        def cross(_: None, stream: Stream, family: Array) -> None:
            first, second = family.astype(plain.low.dtype)
            offspring = self.cross(first, second, plain, generator_from(stream))
            _store(offspring, "cross", plain, repair, family)

        return Routine(cross, None)


class Mutation(roles.Mutation):
    """A way to change one genome. A `rate` of None stands for one gene in each, on average."""

    plugin: ClassVar[dict[str, Any]] = {"genomes": list(KINDS)}
    rate: Probability | None = None

    def mutate(self, genome: Array, rate: float, space: Space, rng: Generator) -> ArrayLike:
        """The changed genome. `rate` is the setting, unless the algorithm adapts it."""
        raise NotImplementedError("define mutate(self, genome, rate, space, rng)")

    def routine(self, space: interfaces.Space) -> Routine:
        plain, repair = Space.of(space), space.repair()

        def mutate(_: None, stream: Stream, genome: Array, rate: float) -> None:
            own = genome.astype(plain.low.dtype)
            changed = np.asarray(self.mutate(own, rate, plain, generator_from(stream)))
            _store(changed[np.newaxis], "mutate", plain, repair, genome[np.newaxis])

        return Routine(mutate, None)
