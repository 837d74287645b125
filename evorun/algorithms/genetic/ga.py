"""The genetic algorithm (Holland 1975): select, cross, mutate, replace."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from evorun.algorithms.genetic import replacement
from evorun.algorithms.genetic.breeding import (
    GAState,
    admit_children,
    choose_parents,
    make_children,
)
from evorun.algorithms.genetic.sharing import with_sharing
from evorun.algorithms.genetic.trace import explain_breeding
from evorun.compiled import Routine, kernel
from evorun.encodings.permutations import Permutations
from evorun.engine.interfaces import (
    GENERATION_END,
    MID_GENERATION,
    NO_PARENT,
    Algorithm,
    Breeding,
    Space,
    Task,
)
from evorun.operators.roles import Crossover, Mutation, Selection
from evorun.settings import PopulationSize, Probability, Whole

THEOREM_OPERATORS = {
    "selection": "in proportion to raw fitness",
    "crossover": "one_point",
    "mutation": "bit_flip",
}


class GeneticAlgorithm(Algorithm):
    population: PopulationSize
    replacement: Literal["generational", "steady_state", "crowding"]
    elites: Whole
    crowding_window: PopulationSize
    sharing_radius: Probability
    restart_after: Whole | None

    @model_validator(mode="after")
    def _leave_room_for_children(self) -> Self:
        if self.replacement == "generational" and self.elites >= self.population:
            raise ValueError(
                f"algorithm.elites={self.elites} leaves no room for children: "
                f"algorithm.population must be at least {self.elites + 1}"
            )
        return self

    def fitted_to(self, space: Space) -> Self:
        if self.restart_after is not None:
            return self
        # No single mutation leads out of a converged tour, while bits and reals go on improving.
        patience = 4 * space.length if isinstance(space, Permutations) else 0
        return self.model_copy(update={"restart_after": patience})

    @property
    def generation_size(self) -> int:
        return self.population

    @property
    def traceable(self) -> bool:
        return self.replacement != "steady_state"

    def init(self, task: Task) -> GAState:
        return GAState(**self.state_fields(task))

    def state_fields(self, task: Task) -> dict[str, Any]:
        crossover: Crossover = task.operators["crossover"]
        mutation: Mutation = task.operators["mutation"]
        rng, size, row = task.rng, self.population, task.space.row()
        batch, parents = task.starting_batch(size), np.full(size, NO_PARENT)
        return {
            "rng": rng,
            "batch": batch,
            "population": task.population(size),
            "select": self._selection(task).link(rng, batch, parents),
            "cross": crossover.routine(task.space).link(rng, batch.genomes),
            "mutate": mutation.routine(task.space).link(rng, row, 0.0),
            "replace": self._replacement(task.space).link(rng, batch, batch),
            "sample": task.sampler(),
            "family_size": crossover.family_size,
            "brood": crossover.family_size if self.replacement == "steady_state" else size,
            "parents": parents,
            "crossover_probabilities": np.full(size, crossover.probability),
            "mutation_rates": np.full(size, mutation.rate),
            "restart_after": self.restart_after,
            "record": task.population(1),
        }

    def _selection(self, task: Task) -> Routine:
        selection: Selection = task.operators["selection"]
        if self.sharing_radius:
            return with_sharing(selection, task, self.population, self.sharing_radius)
        return selection.routine(task, self.population)

    def _replacement(self, space: Space) -> Routine:
        if self.replacement == "steady_state":
            return replacement.steady_state()
        if self.replacement == "crowding":
            return replacement.crowding(space, self.crowding_window)
        return replacement.generational(self.elites)

    @staticmethod
    @kernel
    def ask(state: GAState) -> None:
        if choose_parents(state):
            make_children(state)

    @staticmethod
    @kernel
    def tell(state: GAState) -> int:
        return GENERATION_END if admit_children(state) else MID_GENERATION

    def objections(self, task: Task) -> list[str]:
        """Which of the schema theorem's assumptions fail."""
        failures = {
            f"operators/{role} is not {assumed}": not task.operators[role].fits_schema_theorem
            for role, assumed in THEOREM_OPERATORS.items()
        }
        generational = self.replacement == "generational"
        failures["algorithm.replacement is not generational"] = not generational
        failures["algorithm.elites is not 0"] = generational and self.elites > 0
        failures["algorithm.sharing_radius is not 0"] = self.sharing_radius > 0
        return [assumption for assumption, failed in failures.items() if failed]

    def breeding(self, task: Task, state: GAState) -> Breeding:
        # A steady state has no intermediate population.
        parents = state.parents[: 0 if self.replacement == "steady_state" else None]
        probability, rate = task.operators["crossover"].probability, task.operators["mutation"].rate
        return Breeding(parents, probability, rate, self.objections(task))

    def explain(self, task: Task, state: GAState) -> str:
        return explain_breeding(self.ask, task, state)
