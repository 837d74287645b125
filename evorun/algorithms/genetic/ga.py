"""The genetic algorithm (Holland 1975): select, cross, mutate, replace."""

from typing import Literal, Self

from pydantic import model_validator

from evorun.algorithms.genetic import replacement
from evorun.algorithms.genetic.breeding import (
    GAState,
    admit_children,
    breeding_state,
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
    Algorithm,
    Breeding,
    Space,
    Task,
)
from evorun.operators.roles import Selection
from evorun.settings import PopulationSize, Probability, Whole

THEOREM_OPERATORS = {
    "selection": "in proportion to raw fitness",
    "crossover": "one_point",
    "mutation": "bit_flip",
}


class GeneticAlgorithm(Algorithm):
    """A genetic algorithm on any genome, with a choice of replacement and niching."""

    population: PopulationSize
    replacement: Literal["generational", "steady_state", "crowding", "plus"]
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
        # No single mutation leads out of a converged tour, while bits and reals go on improving.
        patience = 4 * space.length if isinstance(space, Permutations) else 0
        return self.with_defaults(restart_after=patience)

    @property
    def generation_size(self) -> int:
        return self.population

    @property
    def traceable(self) -> bool:
        return self.replacement != "steady_state"

    def init(self, task: Task) -> GAState:
        return breeding_state(
            task,
            self.population,
            self._selection(task),
            self._replacement(task),
            steady_state=self.replacement == "steady_state",
            restart_after=self.restart_after or 0,
        )

    def _selection(self, task: Task) -> Routine:
        selection: Selection = task.operators["selection"]
        if self.sharing_radius:
            return with_sharing(selection, task, self.population, self.sharing_radius)
        return selection.routine(task, self.population)

    def _replacement(self, task: Task) -> Routine:
        if self.replacement == "plus":
            return replacement.plus(task, self.population)
        if self.replacement == "steady_state":
            return replacement.steady_state(self.population)
        if self.replacement == "crowding":
            return replacement.crowding(task.space, self.crowding_window)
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
