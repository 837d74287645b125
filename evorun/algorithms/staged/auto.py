"""The default for real vectors: a search in stages that are chosen to fit the problem."""

from dataclasses import replace
from itertools import compress
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evorun import api
from evorun.algorithms.numeric.cmaes import (
    MAX_GROWN_GENES,
    MAX_GROWTH,
    CMALog,
    CovarianceAdaptation,
    learn_from_generation,
    sample_generation,
    usual_population,
)
from evorun.algorithms.numeric.line_search import line_search_in
from evorun.algorithms.staged.driver import Driver
from evorun.algorithms.staged.evolution_strategy import EvolutionStrategy
from evorun.algorithms.staged.global_searches import GlobalSearches
from evorun.algorithms.staged.local_searches import LocalSearches
from evorun.algorithms.staged.samples import Samples, Shared
from evorun.algorithms.staged.schedule import Schedule
from evorun.algorithms.staged.start import Start, first_points
from evorun.algorithms.staged.state import (
    STAGE_NAMES,
    Progress,
    StagedState,
    next_batch,
    take_scores,
)
from evorun.algorithms.staged.unit_cube import UnitCube
from evorun.compiled import Array, Routine
from evorun.compiled.callbacks import callback_to
from evorun.encodings.reals import Box, Reals, reals_of
from evorun.engine.interfaces import Problem, Scope, Space, Task
from evorun.engine.logbook import StageColumn
from evorun.errors import InputError
from evorun.inputs.table import listed
from evorun.settings import Count, PopulationSize

LocalStageName = Literal["rbf", "sqp", "levenberg_marquardt"]
StageName = Literal[LocalStageName, "lq_cmaes", "cmaes", "line_search"]

# Up to so many evaluations for each variable, each kind of surrogate model is worth its time.
RBF_BUDGET, LQ_BUDGET = 20, 300
# The stages with dense matrices are chosen up to so many variables, and allowed up to ten times.
MOST_VARIABLES = {"rbf": 50, "lq_cmaes": 100, "sqp": 200, "levenberg_marquardt": 200}
# The first population leaves this many generations for each variable, within so many usual sizes.
GENERATIONS, MAX_FIRST_GROWTH = 33, 6
# Without `batch`, a step of more points goes to the engine in parts.
MOST_AT_ONCE = 256


class Staged(CovarianceAdaptation):
    """Local searches and CMA-ES, in an order that follows from the problem and the budget."""

    stages: Annotated[list[StageName], Field(min_length=1)] | None
    batch: Annotated[Count, Field(le=10_000)] | None

    stage_names = STAGE_NAMES

    @model_validator(mode="after")
    def _have_one_cma(self) -> Self:
        if {"cmaes", "lq_cmaes"} <= set(self.stages or ()):
            raise ValueError("algorithm.stages can have cmaes or lq_cmaes, but not both")
        return self

    def suited_to(self, problem: Problem) -> Self:
        """The population is left to `sized_for`, which knows the budget."""
        return self

    def fitted_to(self, space: Space) -> Self:
        for stage in self.stages or ():
            if space.length > (most := 10 * MOST_VARIABLES.get(stage, space.length)):
                raise InputError(f"{stage} takes at most {most:,} variables. Try algorithm=auto.")
        return self.with_defaults(diagonal=super().fitted_to(space).diagonal)

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        """A surrogate that is all that the run has would take hours over the usual budget."""
        usual, only = (
            super().default_evaluations(problem, local_search),
            " ".join(self.stages or ()),
        )
        per_variable = {"rbf": RBF_BUDGET, "lq_cmaes": LQ_BUDGET}.get(only, usual)
        return min(usual, 3 * per_variable * problem.space.length)

    def _stages_for(self, problem: Problem, length: int, budget: int) -> list[str]:
        is_mixed = any(kind.count for kind in problem.capability("gene_kinds") or ())
        is_scarce = budget <= LQ_BUDGET * length
        wanted = {
            "rbf": is_mixed or budget <= RBF_BUDGET * length,
            "sqp": True,
            "levenberg_marquardt": True,
            "lq_cmaes": is_scarce or problem.traits.costly,
            "line_search": not is_scarce and (self.batch or 1) == 1,
        }
        stages = [s for s in wanted if wanted[s] and length <= MOST_VARIABLES.get(s, length)]
        return stages + ["cmaes"] * ("lq_cmaes" not in stages)

    def sized_for(self, scope: Scope) -> Self:
        problem, length, usual = scope.problem, scope.space.length, usual_population(scope.space)
        budget = scope.evaluations or problem.default_evaluations
        size = min((scope.evaluations or 0) // (GENERATIONS * length), MAX_FIRST_GROWTH * usual)
        size, batch = max(size, usual, problem.traits.least_population), self.batch or 1
        return self.with_defaults(
            population=-(-size // batch) * batch, stages=self._stages_for(problem, length, budget)
        )

    @property
    def starting_size(self) -> int:
        """Whole rounds of 8, as `cmaes` has for a costly objective."""
        return -(-self.generation_size // 8) * 8

    @property
    def proposes_few(self) -> bool:
        return self.batch is None

    def _largest_population(self, space: Space) -> int:
        return MAX_GROWTH * usual_population(space)

    def init(self, task: Task) -> StagedState:  # type: ignore[override]
        assert self.horizon and self.stages
        box, n = reals_of(task.space).box, task.space.length
        cube, rng = UnitCube(box, task.capability("gene_kinds")), api.generator_from(task.rng)
        unit = Box.extending(box, low=np.zeros(n), high=np.ones(n))
        inner = replace(task, space=Reals(n, unit), initial=task.initial[:0])
        cma, lines = super().init(inner), line_search_in(unit)
        cma.restarts.first_size = cma.log.population = self.generation_size
        sample, learn = (
            Routine(step, cma).link() for step in (sample_generation, learn_from_generation)
        )
        points = first_points(cube, rng, task.initial, self.batch or 1)
        shared = Shared(
            cube=cube,
            rng=rng,
            stages=list(self.stages),
            horizon=self.horizon,
            spent=0,
            batch=self.batch or 1,
            best=Samples.unscored(points)[0],
            archive=Samples.unscored(points[:0]),
            is_costly=task.traits.costly,
            is_noisy=not task.traits.repeatable,
        )
        evolution = GlobalSearches(shared, EvolutionStrategy(cma, sample, learn), lines)
        schedule = Schedule(shared, LocalSearches(shared), evolution, Start(shared, points))
        room = self.batch or max(1, min(MOST_AT_ONCE, MAX_GROWN_GENES // n))
        batch, queue = task.population(room), inner.population(room)
        progress, column = Progress(), StageColumn()
        driver = Driver(schedule, queue, progress, column, task.capability("responses"))
        return StagedState(
            rng=task.rng,
            batch=batch,
            population=task.population(max(room, self.generation_size)),
            progress=progress,
            stage_column=column,
            scale=cube.scale,
            initial=task.initial.copy(),
            generation_size=self.generation_size,
            schedule=callback_to(driver.take_turn),
            queue=queue,
            cma=cma,
            sample=sample,
            learn=learn,
            line_search=lines,
        )

    ask = staticmethod(next_batch)  # type: ignore[assignment]
    tell = staticmethod(take_scores)  # type: ignore[assignment]

    def logged(self, state: Any) -> CMALog:
        return super().logged(state.cma)

    def finalists(self, state: Any) -> list[Array]:
        schedule = _schedule_of(state)
        return list(map(schedule.shared.cube.genes_of, schedule.finalists()))

    def notes(self, state: Any) -> list[str]:
        shared, notes = _schedule_of(state).shared, []
        if wide := [kind.name for kind in compress(shared.cube.kinds, state.scale.is_log)]:
            notes += [
                f"Searched on a logarithmic scale, for bounds that span decades: {listed(wide)}."
            ]
        if shared.has_undeclared_noise and shared.is_costly:
            # The engine notices the same for an exact repeat.
            notes += [
                "The objective gave two different values for designs that agree to 12 digits, so "
                "the best is probably a lucky draw. If it is noisy, set problem.noisy=true."
            ]
        if (
            shared.stages[0] == "levenberg_marquardt"
            and shared.columns
            and not shared.has_residuals
        ):
            notes += ["The objective returns no residuals, so Levenberg-Marquardt was not used."]
        return notes


class LocalStages(Staged):
    """Local searches with restarts. They have no use for the settings of CMA-ES."""

    stages: Annotated[list[LocalStageName], Field(min_length=1)]  # type: ignore[assignment]
    population: Annotated[PopulationSize | None, Field(exclude=True)] = None  # type: ignore[assignment]
    sigma: Annotated[float, Field(exclude=True)] = 1.0
    active: Annotated[bool, Field(exclude=True)] = False
    diagonal: Annotated[bool, Field(exclude=True)] = True
    restarts: Annotated[Literal["ipop"], Field(exclude=True)] = "ipop"

    def _largest_population(self, space: Space) -> int:
        return self.generation_size


def _schedule_of(state: StagedState) -> Schedule:
    driver: Driver = state.schedule.function.__self__
    return driver.schedule
