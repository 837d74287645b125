"""What all encodings of networks share: their model problem, and training after decoding."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Routine
from evorun.engine.interfaces import Encoding, Problem, Space
from evorun.errors import IncompatibleError, InputError
from evorun.learning.examples import Examples
from evorun.learning.task import LearningTask
from evorun.neuro.problem import NetworkProblem, NetworkTask
from evorun.neuro.space import IDENTITY, TANH, Networks, networks_of
from evorun.neuro.training import Method, trainer_for, training
from evorun.settings import NonNegative, Settings, Whole

MAX_WEIGHTS = 2_000_000
# A larger table is sampled for training.
TRAINING_ROWS = 20_000
Hidden = Annotated[Whole, Field(le=500)]
OBJECTIVES = ("error", "size", "speed")


def usual_decay(examples: Examples | None) -> float:
    """Data with validation rows is held to be noisy."""
    if examples is None:
        return 0.0
    noisy, exact = (1.0, 0.0) if examples.columns.classes else (0.01, 0.001)
    return noisy if len(examples.validation) else exact


def examples_in(networks: Networks) -> Examples:
    if networks.examples is None:
        raise IncompatibleError("Training needs a learning task: a reward has no gradient.")
    return networks.examples


class ScoredOn(Settings):
    """Which rows score a network, for the encodings that use the training rows to train it."""

    scored_on: Literal["train", "validation"]

    def searches_on_validation(self) -> bool:
        return self.scored_on == "validation"


class NetworkCode(Encoding):
    """An encoding whose genomes are decoded to networks."""

    def most_hidden(self) -> int:
        raise NotImplementedError

    def objective_weights(self) -> list[list[float]]:
        """For each objective: the weights of the error, the connections and the epochs."""
        return [[1.0, 0.0, 0.0]]

    def evaluation_cost(self) -> int:
        return 1

    def searches_on_validation(self) -> bool:
        return False

    def networks(self, inputs: int, outputs: int, examples: Examples | None) -> Networks:
        numeric = examples is not None and not examples.columns.classes
        networks = Networks.of(
            inputs, self.most_hidden(), outputs, IDENTITY if numeric else TANH, examples
        )
        if networks.length > MAX_WEIGHTS:
            raise InputError(
                f"The network could have more than the limit of {MAX_WEIGHTS:,} weights."
            )
        return networks

    def model_problem(self, problem: Problem) -> Problem:
        if isinstance(problem, NetworkProblem):
            inputs, outputs = problem.capability("episodes")
            networks = self.networks(inputs, outputs, None)
            return problem.model_copy(update={"networks": networks})
        assert isinstance(problem, LearningTask)
        columns = problem.examples.columns
        return NetworkTask(
            task=problem,
            networks=self.networks(len(columns.features), columns.outputs, problem.examples),
            objective_weights=np.array(self.objective_weights()),
            searches_on_validation=self.searches_on_validation(),
            evaluation_cost=self.evaluation_cost(),
        )

    def encode(self, space: Space, point: object) -> np.ndarray:
        raise ValueError("this encoding cannot start from a saved network")


class TrainedCode(NetworkCode):
    """An encoding whose networks can be trained before they are scored."""

    trainer: Method
    epochs: Annotated[Whole, Field(le=1_000_000)]
    weight_decay: NonNegative | None
    size_weight: NonNegative
    speed_weight: NonNegative
    objectives: Annotated[
        list[Literal["error", "size", "speed"]], Field(min_length=1, max_length=3)
    ]

    def suited_to(self, problem: Problem) -> Self:
        examples = problem.examples if isinstance(problem, LearningTask) else None
        return self.with_defaults(weight_decay=usual_decay(examples))

    def objective_weights(self) -> list[list[float]]:
        weighted = [1.0, self.size_weight, self.speed_weight]
        return [
            weighted if objective == "error" else np.eye(3)[OBJECTIVES.index(objective)].tolist()
            for objective in self.objectives
        ]

    def evaluation_cost(self) -> int:
        return 1 + self.epochs * (10 if self.trainer == "lm" else 2)

    def training(self, space: Space) -> Routine:
        networks = networks_of(space)
        examples = examples_in(networks)
        trainer = trainer_for(
            networks,
            examples,
            examples.mixed[:TRAINING_ROWS],
            self.trainer,
            self.weight_decay or 0.0,
        )
        return training(trainer, self.trainer, networks.row())
