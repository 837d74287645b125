"""The 24 noiseless BBOB functions (Hansen et al. 2009), as IOHexperimenter computes them."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evorun.compiled import Routine
from evorun.encodings.reals import Reals
from evorun.engine.interfaces import Problem, Traits
from evorun.engine.population import Population
from evorun.errors import InputError
from evorun.settings import Count


def _distances_from_optimum(function: Any, batch: Population, start: int, stop: int) -> None:
    values = np.array(function(batch.genomes[start:stop].tolist()))
    batch.costs[start:stop, 0] = np.maximum(values - function.optimum.y, 0.0)


class BBOB(Problem):
    """A BBOB function, whose fitness is the difference from its optimal value."""

    function: Annotated[Count, Field(le=24)]
    instance: Annotated[Count, Field(le=100_000)]
    dimension: Annotated[Count, Field(ge=2, le=1000)]

    @cached_property
    def space(self) -> Reals:
        return Reals.between(-5, 5, self.dimension)

    @property
    def best_possible(self) -> float:
        return 0.0

    @property
    def traits(self) -> Traits:
        return Traits(parallel_safe=True)

    @cached_property
    def _function(self) -> Any:
        try:
            import ioh
        except ImportError as error:
            raise InputError(
                "problem=bbob needs the bbob extra. In evorun's folder, run: pip install '.[bbob]'"
            ) from error
        return ioh.get_problem(self.function, self.instance, self.dimension, ioh.ProblemClass.BBOB)

    def objective(self) -> Routine:
        return Routine(_distances_from_optimum, self._function)
