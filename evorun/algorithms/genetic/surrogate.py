"""Offspring that are revised on a model of the evaluations so far, before they are paid for.

Projection moves each on to the modelled constraints. Without it an equality is met only by chance,
and the first point to meet it takes over the population. The surrogate runs the method itself on
the model, and proposes the points that would add most to the front. A model can mislead, so each
batch is shared between a short search, a long one and plain breeding, by their recent success.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import moocore
import numpy as np

from evorun.algorithms.genetic.breeding import GAState
from evorun.algorithms.genetic.ga import GeneticAlgorithm
from evorun.algorithms.genetic.history import History, Predictor
from evorun.algorithms.genetic.response_model import distances
from evorun.compiled import Array
from evorun.compiled.blas import one_blas_thread
from evorun.encodings.reals import reals_of
from evorun.engine.contributions import extents_of, thin
from evorun.engine.interfaces import Task
from evorun.engine.population import Population
from evorun.engine.responses import Responses
from evorun.engine.snapshot import PythonState

MAX_MODELLED_GENES = 300
MODEL_POPULATION = 60
MOST_SECOND_TRIES = 0.75
# Where offspring come from: a short search on the model, a long one, or plain breeding.
SHALLOW, DEEP, BRED, SECOND_TRY = range(4)
SHALLOW_SHARE = 0.1
# Each source keeps this share of a batch. The rest goes by credit, which fades at this rate.
LEAST_SHARE, FADING = 0.12, 0.3
# On the unit box. A proposal that is nearer to a known point would teach nothing.
LEAST_NOVELTY = 1e-3


class Surrogate(PythonState):
    """Records each batch of `state`, and revises the next. `on_model` is the method's spare."""

    def __init__(
        self, task: Task, state: GAState, on_model: GAState, generations: int, projects: bool
    ) -> None:
        self._state, self._on_model = state, on_model
        self._generations, self._projects = generations, projects
        self._space = space = reals_of(task.space)
        self._responses: Responses = task.capability("responses") or Responses()
        kinds = task.capability("gene_kinds") or ()
        self._discrete = {gene: kind for gene, kind in enumerate(kinds) if kind.count}
        self._movable = ~np.isin(np.arange(space.length), list(self._discrete))
        self._history = self._evaluations(0)
        self._sources: Array = np.zeros(0, int)
        self._credit: Array = np.full(3, 1 / 3)

    def _points(self, genomes: Array) -> Array:
        """On the unit box, with each discrete gene at the value that it stands for."""
        genomes = genomes.copy()
        for gene, kind in self._discrete.items():
            values = np.exp(genomes[:, gene]) if kind.log else genomes[:, gene]
            places = np.rint((values - kind.first) / kind.step).clip(0, kind.count - 1)
            values = kind.first + kind.step * places
            genomes[:, gene] = np.log(values) if kind.log else values
        return np.asarray((genomes - self._space.box.low) / self._space.ranges).clip(0, 1)

    def _genomes(self, points: Array) -> Array:
        box = self._space.box
        return np.asarray(box.low + points * self._space.ranges).clip(box.low, box.high)

    def _evaluations(self, size: int) -> History:
        batch, responses = self._state.batch, self._responses.of_batch(size)
        scores = batch.costs[:size], batch.violations[:size]
        return History(self._points(batch.genomes[:size]), *scores, *responses[:2])

    @property
    def _is_needed(self) -> bool:
        history = self._history
        return bool(self._generations or history.equalities.size or not history.usable.any())

    def _give_credit(self) -> None:
        """To each source, by what its offspring add to the front on average."""
        batch, front = self._state.batch, self._feasible_costs()
        rows = np.flatnonzero(batch.violations[: len(self._sources)] == 0)
        rows = rows[self._promising(batch.costs[rows], batch.violations[rows])]
        if len(rows) == 0:
            return
        costs = np.vstack([front, batch.costs[rows]])
        volumes = thin(extents_of(costs), len(costs), 0, 0.0)[len(front) :]
        counts = np.bincount(self._sources, minlength=4).clip(1)
        gains = (np.bincount(self._sources[rows], volumes, minlength=4) / counts)[:SECOND_TRY]
        if gains.any():
            self._credit += FADING * (gains / gains.sum() - self._credit)

    def record(self, *_: int) -> None:
        if self._generations:
            self._give_credit()
        if self._is_needed:
            self._history = self._history.extended(self._evaluations(self._state.batch.size))
        self._responses.rows.clear()

    def revise(self, *_: int) -> None:
        if self._is_needed and self._history.usable.sum() >= 2:
            with one_blas_thread():
                self._revise_by_model()

    def _revise_by_model(self) -> None:
        batch = self._state.batch
        predictor = Predictor(self._history, self._responses.tolerance, self._movable)
        again = self._second_tries(predictor)[: int(MOST_SECOND_TRIES * batch.size)]
        parts = {SECOND_TRY: again}
        if self._generations:
            shares = (LEAST_SHARE + (1 - 3 * LEAST_SHARE) * self._credit)[:BRED]
            ends = np.rint((batch.size - len(again)) * shares.cumsum()).astype(int)
            parts[SHALLOW], parts[DEEP] = self._search(predictor, again, np.diff(ends, prepend=0))
        taken = sum(map(len, parts.values()))
        parts[BRED] = self._offspring(predictor, batch.genomes[taken : batch.size])
        self._sources = np.repeat(list(parts), list(map(len, parts.values())))
        batch.genomes[: batch.size] = self._genomes(np.vstack(list(parts.values())))

    def _offspring(self, predictor: Predictor, genomes: Array) -> Array:
        points = self._points(genomes)
        return predictor.projected(points) if self._projects else points

    def _feasible_costs(self) -> Array:
        """Of the front so far."""
        group, history = self._state.population, self._history
        costs = np.vstack([history.costs, group.costs[: group.size]])
        costs = costs[np.r_[history.violations, group.violations[: group.size]] == 0]
        return np.asarray(costs[moocore.is_nondominated(costs)] if len(costs) else costs)

    def _promising(self, costs: Array, violations: Array) -> Array:
        """Whether each would be feasible, and would join the front."""
        beaten = (self._feasible_costs()[:, None] <= costs).all(axis=2).any(axis=0)
        return np.asarray((violations == 0) & ~beaten)

    def _second_tries(self, predictor: Predictor) -> Array:
        """The last batch's points that missed an equality, corrected now that the miss is known."""
        last = slice(-self._state.batch.size, None)
        misses = abs(self._history.equalities[last]).max(axis=1, initial=0) * self._projects
        order = misses.argsort(kind="stable")
        missed = self._history.points[last][order[misses[order] > self._responses.tolerance]]
        points = predictor.projected(missed)
        has_moved = (points != missed).any(axis=1)
        return np.asarray(points[has_moved & self._promising(*predictor.scores(points))])

    def _admit(self, predictor: Predictor, points: Array) -> None:
        batch: Population = self._on_model.batch
        size = batch.size = len(points)
        batch.genomes[:size] = self._genomes(points)
        batch.costs[:size], batch.violations[:size] = predictor.scores(points)
        self._on_model.replace(self._on_model.rng, batch, self._on_model.population)

    def _search(self, predictor: Predictor, chosen: Array, rooms: Array) -> Iterator[Array]:
        """The proposals after a few generations on the model, and then those after all."""
        on_model, known, parents = self._on_model, self._history.points, self._state.population
        capacity = len(on_model.population.genomes)
        starts = np.vstack([known, self._points(parents.genomes[: parents.size])])
        starts, on_model.population.size = np.unique(starts, axis=0), 0
        for first in range(0, len(starts), capacity):
            self._admit(predictor, starts[first : first + capacity])
        few = math.ceil(SHALLOW_SHARE * self._generations)
        for generations, room in zip((few, self._generations - few), rooms, strict=True):
            for _ in range(generations):
                GeneticAlgorithm.ask(on_model)
                bred = on_model.batch.genomes[: on_model.batch.size]
                self._admit(predictor, self._offspring(predictor, bred))
            yield (found := self._best_additions(predictor, chosen, room))
            chosen = np.vstack([chosen, found])

    def _best_additions(self, predictor: Predictor, chosen: Array, room: int) -> Array:
        """Those of the model's population that add most to the front and to the chosen points."""
        group = self._on_model.population
        points, costs = self._points(group.genomes[: group.size]), group.costs[: group.size]
        known = np.vstack([self._history.points, chosen])
        is_new = distances(points, known).min(axis=1) > LEAST_NOVELTY
        useful = is_new & self._promising(costs, group.violations[: group.size])
        if not useful.any():
            return points[:0]
        front = np.vstack([self._feasible_costs(), predictor.scores(chosen)[0]])
        extents = extents_of(np.vstack([front, costs[useful]]))
        volumes = thin(extents, len(front) + room, len(front), 0.0)[len(front) :]
        return np.asarray(points[useful][volumes > 0])

    def dump(self) -> dict[str, Any]:
        own = {"sources": self._sources, "credit": self._credit}
        return own | self._history._asdict() | self._responses.dump()

    def load(self, saved: Mapping[str, Any]) -> None:
        self._history = History(*(np.array(saved[name]) for name in History._fields))
        self._sources, self._credit = np.array(saved["sources"]), np.array(saved["credit"])
        self._responses.load(saved)
