"""GASEN (Zhou, Wu and Tang 2002), with one bit for each network of a bagged ensemble."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.bits import Bits
from evorun.engine.evaluation import point_by_point
from evorun.engine.interfaces import Problem, Traits
from evorun.engine.random import instance_stream
from evorun.errors import IncompatibleError
from evorun.learning.model_problem import ModelProblem, task_of
from evorun.neuro.encodings.base import TRAINING_ROWS, examples_in
from evorun.neuro.encodings.weights import LayeredCode
from evorun.neuro.model import Network, NetworkModel
from evorun.neuro.problem import model_of
from evorun.neuro.space import Networks, draw_weights, networks_of
from evorun.neuro.training import trainer_for, training
from evorun.settings import Count

GENERATIONS, USUAL_POPULATION = 50, 40


class _Errors(Struct):
    # The mean product of two networks' errors.
    products: Array


@kernel
def _ensemble_error(errors: _Errors, bits: Array) -> float:
    total, count = 0.0, 0
    for one in range(len(bits)):
        count += bits[one]
        for other in range(len(bits)):
            total += bits[one] * bits[other] * errors.products[one, other]
    return float(np.sqrt(total) / count)


class Selection(ModelProblem):
    """The problem of choosing which trained networks an ensemble averages."""

    members: int
    train_members: Callable[[int], NetworkModel]
    seed: int = 0

    @cached_property
    def full_ensemble(self) -> NetworkModel:
        return self.train_members(self.seed)

    def for_one_run(self, seed: int) -> Self:
        return type(self)(
            task=self.task, members=self.members, train_members=self.train_members, seed=seed
        )

    @property
    def traits(self) -> Traits:
        return Traits(parallel_safe=True)

    @property
    def space(self) -> Bits:
        return Bits(self.members)

    @property
    def default_evaluations(self) -> int:
        return GENERATIONS * USUAL_POPULATION

    @property
    def default_target(self) -> None:
        return None

    @cached_property
    def _products(self) -> Array:
        model, rows = self.full_ensemble, self.examples.selection_rows
        wanted = (self.examples.wanted(rows) - model.level) / model.spread
        errors = np.array([(each - wanted).ravel() for each in model.member_outputs(rows.inputs)])
        return np.asarray(errors @ errors.T / errors.shape[1])

    def objective(self) -> Routine:
        return point_by_point(
            Routine(_ensemble_error, _Errors(products=self._products)), self.space.row()
        )

    def model(self, point: Array) -> NetworkModel:
        return model_of(
            self.examples, [self.full_ensemble.networks[at] for at in np.flatnonzero(point)]
        )

    def metrics(self, point: Array) -> dict[str, Any]:
        networks, outputs = self.model(point).networks, self.examples.columns.outputs
        single = self.model(np.arange(len(point)) == self._products.diagonal().argmin())
        return (
            super().metrics(point)
            | self.held_out(single, "best_single")
            | self.held_out(self.full_ensemble, "all")
            | {
                "networks": len(networks),
                "hidden_nodes": sum(len(each.nodes) - outputs for each in networks),
                "connections": sum(each.connections for each in networks),
            }
        )


class EnsembleCode(LayeredCode):
    """Encodes an ensemble as one bit for each network, trained on a bootstrap sample."""

    members: Annotated[Count, Field(le=1000)]

    def model_problem(self, problem: Problem) -> Problem:
        if len(self.objectives) > 1:
            raise IncompatibleError("encoding=subset takes one objective.")
        train = partial(self._bagged, networks_of(super().model_problem(task_of(problem)).space))
        return Selection(task=task_of(problem), members=self.members, train_members=train)

    def _bagged(self, space: Networks, seed: int) -> NetworkModel:
        examples, (blank, places), networks = examples_in(space), self.layout(space), []
        chance, rng = np.random.default_rng(seed), instance_stream(seed)
        for _ in range(self.members):
            rows = examples.train[
                chance.integers(len(examples.train), size=min(TRAINING_ROWS, len(examples.train)))
            ]
            network = blank.copy()
            network[places] = 1
            draw_weights(space.shape, rng, network)
            trainer = trainer_for(space, examples, rows, self.trainer, self.weight_decay or 0.0)
            training(trainer, self.trainer, network)(network, self.epochs)
            networks.append(Network.of(network, space))
        return model_of(examples, networks)

    def encode(self, space: Any, point: Any) -> Any:
        return point
