"""The default for real vectors: a search in stages that are chosen to fit the problem."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from evorun import api
from evorun.algorithms.numeric.cmaes import (
    CovarianceAdaptation,
    learn_from_generation,
    sample_generation,
)
from evorun.algorithms.numeric.line_search import line_search_in
from evorun.algorithms.staged.driver import Driver
from evorun.algorithms.staged.evolution_strategy import EvolutionStrategy
from evorun.algorithms.staged.samples import Samples, Shared
from evorun.algorithms.staged.schedule import Schedule
from evorun.algorithms.staged.start import Start
from evorun.algorithms.staged.state import STAGE_NAMES, Progress, StagedState, next_batch, take_scores
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array, Routine
from evorun.compiled.callbacks import callback_to
from evorun.encodings.reals import Box, Reals, reals_of
from evorun.engine.interfaces import Algorithm, Space, Task
from evorun.engine.logbook import StageColumn
from evorun.settings import Count
from dataclasses import replace

StageName = Literal["rbf", "sqp", "levenberg_marquardt", "lq_cmaes", "cmaes", "line_search"]
START_WIDTH = 0.2
RBF_BUDGET = 20
LQ_BUDGET = 300


class Staged(Algorithm):
    """Local searches and CMA-ES, in an order that follows from the problem and the budget."""

    stages: Annotated[list[StageName], Field(min_length=1)] | None
    batch: Annotated[Count, Field(le=10_000)] | None
    length: int = Field(1, exclude=True)

    stage_names = STAGE_NAMES

    def fitted_to(self, space: Space) -> Self:
        return self.model_copy(update={"length": space.length})

    @property
    def generation_size(self) -> int:
        return 4 + int(3 * math.log(self.length))

    @property
    def starting_size(self) -> int:
        return 100

    def _stages(self, task: Task, cube: UnitCube) -> list[str]:
        per_gene = self.horizon / cube.dimension
        stages = ["sqp", "levenberg_marquardt"]
        stages += ["rbf"] * (per_gene <= RBF_BUDGET or len(cube.discrete) > 0)
        stages += ["lq_cmaes" if per_gene <= LQ_BUDGET or task.traits.costly else "cmaes"]
        return stages + ["line_search"] * (per_gene > LQ_BUDGET)

    def init(self, task: Task) -> StagedState:
        assert self.horizon
        box, n = reals_of(task.space).box, task.space.length
        cube = UnitCube(box, task.capability("gene_kinds"))
        unit = Reals(n, Box(low=np.zeros(n), high=np.ones(n), overshoot_share=box.overshoot_share, parent_share=box.parent_share))
        inner = replace(task, space=unit, initial=task.initial[:0])
        batch = self.batch or 1
        population = -(-self.generation_size // batch) * batch
        cma = CovarianceAdaptation(population=population, sigma=0.2, active=True, diagonal=n > 100, restarts="ipop").init(inner)
        sample, learn = Routine(sample_generation, cma).link(), Routine(learn_from_generation, cma).link()
        rng = api.generator_from(task.rng)
        nothing = Samples(np.zeros((0, n)), np.zeros((0, 1)), np.zeros(0), np.zeros(0))
        first = cube.sample(rng, 1, START_WIDTH)
        shared = Shared(cube, rng, batch, Samples(first[0], np.full(1, np.nan), np.inf, np.inf), nothing)
        start = Start(shared, np.vstack([cube.point_of(task.initial), first, first]), repeats=True)
        lines = line_search_in(unit.box)
        schedule = Schedule(shared, EvolutionStrategy(cma, sample, learn), lines, list(self.stages or self._stages(task, cube)), self.horizon, population, start)
        capacity = self.batch or len(cma.batch.genomes)
        queue, progress, column = inner.population(capacity), Progress(), StageColumn()
        driver = Driver(schedule, queue, progress, column, task.capability("responses"), capacity)
        genomes = task.population(capacity)
        return StagedState(
            rng=task.rng, batch=genomes, population=genomes, progress=progress, stage_column=column,
            scale=cube.scale, initial=np.ascontiguousarray(task.initial), most_at_once=capacity, generation_size=self.generation_size,
            schedule=callback_to(driver.take_turn), queue=queue, cma=cma, sample=sample, learn=learn, line_search=lines,
        )

    ask = staticmethod(next_batch)
    tell = staticmethod(take_scores)
