"""What the methods that learn a distribution over bit strings share."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Scratch, kernel
from evorun.engine.interfaces import GENERATION_END, Algorithm, AlgorithmState, Task
from evorun.engine.population import copy_population
from evorun.settings import PopulationSize, Probability


class ModelState(AlgorithmState):
    """What the state of every estimation-of-distribution algorithm holds."""

    # The members that the model learns from.
    selected: Scratch[Array]
    # No probability comes nearer than this to 0 or 1, so that a lost bit can come back.
    margin: float


class DistributionMethod(Algorithm):
    """An estimation-of-distribution algorithm with truncation selection."""

    population: PopulationSize
    selected_share: Annotated[Probability, Field(gt=0)]

    @property
    def generation_size(self) -> int:
        return self.population

    def model_state(self, task: Task) -> ModelState:
        return ModelState(
            rng=task.rng,
            batch=task.starting_batch(self.population),
            population=task.population(self.population),
            selected=np.zeros(max(1, round(self.selected_share * self.population)), np.int64),
            margin=1 / max(4, task.space.length),
        )

    @staticmethod
    @kernel
    def tell(state: ModelState) -> int:
        copy_population(state.batch, state.population)
        return GENERATION_END
