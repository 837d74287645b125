"""Runs an algorithm that is written against evorun.api on the same engine as all the others."""

import json
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from pydantic import model_serializer

from evorun import api
from evorun.algorithms.adapter_state import dumped, loaded
from evorun.compiled import Array, Routine
from evorun.engine.interfaces import (
    GENERATION_END,
    MID_GENERATION,
    Algorithm,
    AlgorithmState,
    Space,
    Task,
)
from evorun.engine.population import Population
from evorun.engine.snapshot import PythonState
from evorun.errors import InputError
from evorun.settings import MAX_COUNT
from evorun.user_code import place_of_error

# The trial that finds the size of a generation comes before the budget is known.
TRIAL_HORIZON = 100_000


class AdapterState(AlgorithmState):
    """`population` is the last batch, or its best rows if it was larger than the first."""

    plug_in: Routine
    # The costs that `population` was given. A row that has another is a migrant.
    given_costs: Array
    # An island's extinction sets it back.
    started: bool = False


def _fill(group: Population, batch: api.Batch) -> None:
    size = group.size = len(batch)
    group.genomes[:size], group.violations[:size] = batch.genomes, batch.violations
    group.costs[:size] = batch.costs.reshape(size, -1)


def _joined(parts: list[api.Batch]) -> api.Batch:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return api.Batch(*map(np.concatenate, columns)) if parts[1:] else parts[0]


class _PlugIn(PythonState):
    def __init__(self, method: api.Algorithm, task: Task) -> None:
        self._method, self._space = method, api.Space.of(task.space)
        self._rng = np.random.default_rng(0)
        self._state = SimpleNamespace()
        # A batch that is larger than the first is evaluated in parts.
        self._waiting: Array = np.zeros((0, task.space.length))
        self._scored: list[api.Batch] = []
        self._initial = task.initial

    def ask(self, engine: AdapterState) -> None:
        if is_first := not engine.started:
            self._rng.bit_generator.state = api.generator_from(engine.rng).bit_generator.state
            self._state, engine.started = SimpleNamespace(), True
            self._method.init(self._state, self._space, self._rng)
        if not self._scored:
            self._waiting = self._space.as_genomes(self._method.ask(self._state, self._rng), "ask")
        batch = engine.batch
        size = batch.size = min(len(self._waiting), len(batch.genomes))
        batch.genomes[:size], self._waiting = self._waiting[:size], self._waiting[size:]
        if is_first:
            batch.genomes[: len(self._initial)] = self._initial
            self._initial = self._initial[:0]

    def _take_in_migrants(self, engine: AdapterState, batch: api.Batch) -> None:
        """They take the places of the batch's worst rows, where they are better."""
        group = engine.population
        arrived = group.costs[: group.size, 0] != engine.given_costs[: group.size]
        if arrived.any() and group.costs.shape[1] == 1:
            migrants = api.Batch.of(group)[arrived]
            migrants = migrants[migrants.order()[: len(batch)]]
            places = batch.order()[::-1][: len(migrants)]
            better = migrants.beats(batch[places])
            batch[places[better]] = migrants[better]

    def tell(self, engine: AdapterState) -> int:
        self._scored.append(api.Batch.of(engine.batch))
        if len(self._waiting):
            return MID_GENERATION
        batch, self._scored = _joined(self._scored), []
        self._take_in_migrants(engine, batch)
        group, is_first = engine.population, engine.population.size == 0
        room = len(group.genomes)
        _fill(group, batch if len(batch) <= room else batch[batch.order()[:room]])
        engine.given_costs[:] = group.costs[:, 0]
        self._method.tell(self._state, batch, self._rng)
        if is_first:
            # A state that cannot be saved should fail now, and not at the first checkpoint.
            self.dump()
        return GENERATION_END

    @property
    def _given(self) -> dict[str, Any]:
        return {"rng": self._rng, "space": self._space, "self": self._method}

    def dump(self) -> dict[str, Any]:
        own = {"waiting": self._waiting, "scored": self._scored, "initial": self._initial}
        whole = SimpleNamespace(**vars(self._state), _engine=own)
        return dumped(whole, self._given) | {"rng": json.dumps(self._rng.bit_generator.state)}

    def load(self, saved: Mapping[str, Any]) -> None:
        self._state = loaded(saved, self._given)
        self._waiting, self._scored, self._initial = vars(self._state).pop("_engine").values()
        self._rng.bit_generator.state = json.loads(saved["rng"])


class Adapter(Algorithm):
    """The engine's view of a plug-in. Its saved settings are the plug-in's own."""

    method: api.Algorithm
    first_batch: int = 1

    @model_serializer
    def _as_its_method(self) -> dict[str, Any]:
        return self.method.model_dump(mode="json") | {"horizon": self.horizon}

    def _planned_for(self, evaluations: int) -> api.Algorithm:
        return self.method.model_copy(update={"horizon": self.horizon or evaluations})

    def fitted_to(self, space: Space) -> Self:
        """A plug-in does not declare the size of its batches, so it is asked for one on trial."""
        method, plain = self._planned_for(TRIAL_HORIZON), api.Space.of(space)
        state, rng = SimpleNamespace(), np.random.default_rng(0)
        try:
            method.init(state, plain, rng)
            size = len(plain.as_genomes(method.ask(state, rng), "ask"))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}{place_of_error(error)}"
            raise InputError(f"{type(method).__name__} cannot start. {cause}") from error
        return self.model_copy(update={"first_batch": size})

    @property
    def generation_size(self) -> int:
        return self.first_batch

    @property
    def max_objectives(self) -> int:
        return MAX_COUNT if self.method.plugin.get("several_objectives") else 1

    def init(self, task: Task) -> AdapterState:
        plug_in = _PlugIn(self._planned_for(TRIAL_HORIZON), task)
        return AdapterState(
            rng=task.rng,
            batch=task.population(self.first_batch),
            population=task.population(self.first_batch),
            plug_in=Routine(_PlugIn.ask, plug_in).link(),
            given_costs=np.zeros(self.first_batch),
        )

    @staticmethod
    def ask(state: AdapterState) -> None:
        state.plug_in.data.ask(state)

    @staticmethod
    def tell(state: AdapterState) -> int:
        return int(state.plug_in.data.tell(state))


def adapted(part: Any) -> Any:
    is_plain = isinstance(part, api.Algorithm)
    return Adapter(method=part, horizon=part.horizon) if is_plain else part
