"""A task whose points are networks."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from evorun.compiled import Array, Routine
from evorun.engine.interfaces import Problem
from evorun.engine.protocols import Confirmation
from evorun.inputs.solutions import saved_solution
from evorun.learning.examples import Blocks, Examples
from evorun.learning.model_problem import ModelProblem
from evorun.neuro.ensembles import ensembles_of
from evorun.neuro.model import Network, NetworkModel
from evorun.neuro.propagation import sparse_network_for
from evorun.neuro.scaling import input_scaling, scaled_blocks, target_scaling
from evorun.neuro.scoring import Scorer, hidden_size_class, score
from evorun.neuro.space import Networks, count_parts, networks_of
from evorun.records.files import record_text

NETWORK_FILE = "network.json"
ENSEMBLE_SIZE = 20


def model_of(examples: Examples, networks: list[Network]) -> NetworkModel:
    (centres, spreads), (level, spread) = input_scaling(examples), target_scaling(examples)
    return NetworkModel(
        table=examples.columns,
        centres=centres.tolist(),
        spreads=spreads.tolist(),
        level=level,
        spread=spread,
        networks=networks,
        shares=[1 / len(networks)] * len(networks),
    )


class NetworkProblem(Problem):
    """Any problem whose points are networks."""

    # The encoding gives it.
    networks: Any = Field(None, exclude=True)

    @property
    def space(self) -> Networks:
        return networks_of(self.networks)

    def solution(self, point: Array) -> dict[str, Any]:
        return Network.of(point, self.space).model_dump(mode="json")

    def point(self, solution: Any) -> Array:
        try:
            return Network.model_validate(solution).row(self.space)
        except ValidationError as error:
            raise ValueError("it is not a network") from error

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        return saved_solution(path)

    def details(self, point: Array) -> dict[str, Any]:
        return {"in_short": f"a network, in best/{NETWORK_FILE}"}

    def metrics(self, point: Array) -> dict[str, Any]:
        hidden, connections = count_parts(self.space.shape, point)
        return super().metrics(point) | {"hidden_nodes": hidden, "connections": connections}

    def artifacts(self, point: Array) -> dict[str, str]:
        return super().artifacts(point) | {
            NETWORK_FILE: record_text({"network": self.solution(point)})
        }


class NetworkTask(NetworkProblem, ModelProblem):
    """A learning task whose model is a network."""

    # As `Scorer.objective_weights`.
    objective_weights: Any
    searches_on_validation: bool
    # How many times as long as one forward pass an evaluation takes.
    evaluation_cost: int

    @property
    def objectives(self) -> int:
        return len(self.objective_weights)

    @property
    def default_evaluations(self) -> int:
        return min(
            200_000, max(500, 10**8 // (self.evaluation_cost * max(100, len(self.examples.train))))
        )

    @property
    def default_target(self) -> float | None:
        """A network that is weighed by its size or speed too is never perfect."""
        return super().default_target if not self.objective_weights[:, 1:].any() else None

    @cached_property
    def _searched_rows(self) -> Blocks:
        rows = self.examples.selection_rows if self.searches_on_validation else self.examples.train
        return scaled_blocks(self.examples, rows, np.float32)

    @cached_property
    def _final_rows(self) -> Blocks:
        return scaled_blocks(self.examples, self.examples.selection_rows, np.float64)

    def _scoring(self, rows: Blocks, final: bool) -> Routine:
        exhaustive = bool(self.examples.columns.classes) and not len(self.examples.validation)
        scorer = Scorer(
            net=sparse_network_for(self.space, rows.inputs.shape[2], rows.inputs.dtype),
            rows=rows,
            exhaustive=exhaustive,
            by_errors=final and exhaustive,
            objective_weights=self.objective_weights,
            size_power=self.task.size_power if final and self.objectives == 1 else 0.0,
        )
        return Routine(score, scorer)

    def objective(self) -> Routine:
        if self.objectives > 1:
            return self._scoring(self._final_rows, True)
        return self._scoring(self._searched_rows, False)

    def confirmation(self) -> Confirmation:
        size_class = Routine(hidden_size_class, self.space.shape)
        return Confirmation(
            self._scoring(self._final_rows, True), size_class, self.space.hidden + 1
        )

    def model(self, point: Array) -> NetworkModel:
        return model_of(self.examples, [Network.of(point, self.space)])

    def metrics(self, point: Array) -> dict[str, Any]:
        read = {
            source for node in Network.of(point, self.space).nodes for source, _ in node.weights
        }
        return super().metrics(point) | {"inputs_used": sum(s < self.space.inputs for s in read)}

    @property
    def members_wanted(self) -> int:
        """Where every case is given, there is nothing for an ensemble to generalise to."""
        return ENSEMBLE_SIZE * (len(self.task.data.splits) > 1)

    def population_results(self, points: list[Array]) -> tuple[dict[str, str], dict[str, Any]]:
        if len(points) < 2:
            return {}, {}
        together = model_of(self.examples, [Network.of(point, self.space) for point in points])
        files: dict[str, str] = {}
        metrics: dict[str, Any] = {}
        for name, model in ensembles_of(together, self.examples).items():
            files[f"ensemble_{name}.json"] = record_text({"model": model.model_dump()})
            files[f"ensemble_{name}.py"] = model.module()
            metrics |= self.held_out(model, name)
        return files, metrics
