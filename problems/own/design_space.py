"""How a user declares what is searched: a vector of reals or bits, an order, or named variables."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from evorun.problems.own.calls import Design
from evorun.problems.own.journal import AFTER, BEFORE
from evorun.problems.own.variables import Variable
from evorun.problems.own.vector import RealVector
from pydantic import Field, model_validator

from evorun.compiled import Array
from evorun.encodings.bits import Bits
from evorun.encodings.mixed import GeneKind
from evorun.encodings.permutations import Permutations
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem, Space
from evorun.inputs.solutions import read_designs, read_solutions
from evorun.records.files import read_record
from evorun.settings import GeneCount

RESERVED = {*BEFORE, *AFTER, "objective"}
# A method needs at least one gene, even where every variable is fixed.
UNUSED_GENE = GeneKind("unused")


class DeclaredSpace(Problem):
    """A problem whose search space is declared in its settings."""

    variables: Annotated[dict[str, Variable], Field(min_length=1)] | None
    type: Literal["reals", "bits", "permutation"]
    dimension: GeneCount | None
    low: float | list[float] | None
    high: float | list[float] | None

    @model_validator(mode="after")
    def _be_declared_once(self) -> Self:
        bounded = [self.low is not None, self.high is not None]
        if self.variables:
            if self.dimension or any(bounded) or self.type != "reals":
                raise ValueError(
                    "problem.variables takes the place of dimension, low, high and type"
                )
            folded = [name.lower() for name in self.variables]
            for name in self.variables:
                if (
                    not name.isidentifier()
                    or name.lower() in RESERVED
                    or folded.count(name.lower()) > 1
                ):
                    raise ValueError(f"problem.variables cannot have the name '{name}'; rename it")
        elif not self._length or bounded != [self.type == "reals"] * 2:
            raise ValueError(
                "give problem.variables; or problem.dimension, with low and high for reals only"
            )
        elif any(len(b) != self._length for b in (self.low, self.high) if isinstance(b, list)):
            raise ValueError(f"problem.low and high must each have one value, or {self._length}")
        return self

    @property
    def _length(self) -> int:
        return self.dimension or max(
            len(b) if isinstance(b, list) else 0 for b in (self.low, self.high)
        )

    @cached_property
    def vector(self) -> RealVector | None:
        if self.variables or self.type != "reals":
            return None
        return RealVector(np.array(self.low), np.array(self.high), self._length)

    @cached_property
    def _free_variables(self) -> dict[str, Variable]:
        return {name: each for name, each in (self.variables or {}).items() if not each.is_fixed}

    @property
    def _all_are_fixed(self) -> bool:
        if self.vector:
            return len(self.vector.free) == 0
        return bool(self.variables and not self._free_variables)

    @cached_property
    def space(self) -> Space:
        if self._all_are_fixed:
            return Reals.between(0, 1, 1)
        if self.variables:
            low, high = zip(*(each.bounds for each in self._free_variables.values()), strict=True)
            return Reals.between(low, high, len(low))
        if self.vector:
            free = self.vector.free
            return Reals.between(self.vector.low[free], self.vector.high[free], len(free))
        return (Bits if self.type == "bits" else Permutations)(self._length)

    @property
    def gene_kinds(self) -> list[GeneKind] | None:
        if self._all_are_fixed:
            return [UNUSED_GENE]
        if self.vector:
            return [GeneKind(f"x{number + 1}") for number in self.vector.free.tolist()]
        return [each.kind(name) for name, each in self._free_variables.items()] or None

    @property
    def default_evaluations(self) -> int:
        return 1 if self._all_are_fixed else super().default_evaluations

    def notes(self) -> list[str]:
        return ["Every variable is fixed, so there is only one design."] * self._all_are_fixed

    @cached_property
    def columns(self) -> dict[str, bool]:
        """The name of each value, and whether it is text."""
        if self.variables:
            return {
                name: any(isinstance(choice, str | bool) for choice in variable.choices or ())
                for name, variable in self.variables.items()
            }
        return {f"x{number + 1}": False for number in range(self._length)}

    def design(self, point: Array) -> Design:
        """What the user's code is given. Bits are widened, since bytes wrap round in arithmetic."""
        if self.variables:
            genes = dict(zip(self._free_variables, point.tolist(), strict=False))
            return {name: each.value(genes.get(name, 0.0)) for name, each in self.variables.items()}
        return self.vector.designs(point) if self.vector else point.astype(np.int64)

    def solution(self, point: Array) -> Any:
        design = self.design(point)
        return design if isinstance(design, dict) else design.tolist()

    def point(self, solution: Any) -> Array:
        genes = self._genes(solution)
        return self.space.row() if self._all_are_fixed else genes

    def _genes(self, solution: Any) -> Array:
        if self.vector:
            return self.vector.genes(solution)
        if not self.variables:
            # An order counts from 0 here, as the user's code indexes with it.
            return super().point([value + (self.type == "permutation") for value in solution])
        values = (
            solution
            if isinstance(solution, Mapping)
            else dict(zip(self.variables, solution, strict=True))
        )
        genes = {}
        for name, variable in self.variables.items():
            try:
                genes[name] = variable.gene(values[name])
            except KeyError as error:
                raise ValueError(f"it has no value for {name}") from error
            except (TypeError, ValueError) as error:
                raise ValueError(f"{name}: {error}") from error
        return np.array([genes[name] for name in self._free_variables])

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        if self.variables:
            return read_designs(path, self.columns)
        return read_solutions(path, self._length)

    def solution_in(self, path: Path) -> Sequence[Any] | None:
        return read_record(path, "solution")["solution"] if path.suffix == ".json" else None
