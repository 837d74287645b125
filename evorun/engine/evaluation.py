"""From genomes to costs: decoding, calling the objective, and marking failures."""

import math
import numbers
from functools import partial
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, Struct, StructList, inline, kernel
from evorun.compiled.callbacks import Callback, call_back, callback_to
from evorun.compiled.parallel import ThreadPool, for_each
from evorun.engine.population import Population


class _Pointwise(Struct):
    score: Routine


@kernel
def _score_each(data: _Pointwise, batch: Population, start: int, stop: int) -> None:
    for member in range(start, stop):
        batch.costs[member, 0] = data.score(batch.genomes[member])


def _score_each_in_python(score: Routine, batch: Population, start: int, stop: int) -> None:
    function, data, genomes, costs = score.function, score.data, batch.genomes, batch.costs
    for member in range(start, stop):
        # A copy, so that nothing the function does to its argument reaches the search.
        value: Any = function(data, genomes[member].copy())
        if not isinstance(value, float) and not isinstance(value, numbers.Real):
            raise TypeError(f"the objective must return a number, but it returned {value!r}")
        costs[member, 0] = value


def point_by_point(score: Routine, example: Array) -> Routine:
    """The batch objective that calls `score` on each point."""
    if score.interpreted:
        return Routine(_score_each_in_python, score)
    return Routine(_score_each, _Pointwise(score=score.link(example)))


@kernel
def _score_by_callback(callback: Callback, _: Population, start: int, stop: int) -> None:
    call_back(callback, start, stop)


def objective_for(batch: Population, objective: Routine) -> Routine:
    """Linked for this very batch. Plain Python is called back, so its callers stay compiled."""
    if objective.interpreted:
        bound = partial(objective.function, objective.data, batch)
        objective = Routine(_score_by_callback, callback_to(bound))
    return objective.link(batch, 0, 0)


class _Repairing(Struct):
    repair: Routine
    objective: Routine


@kernel
def _repair_and_score(data: _Repairing, batch: Population, start: int, stop: int) -> None:
    data.repair(batch.genomes[start:stop])
    data.objective(batch, start, stop)


def after_repair(objective: Routine, repair: Routine | None, batch: Population) -> Routine:
    """The objective of this batch, whose genomes are first brought into their space."""
    if repair is None:
        return objective
    data = _Repairing(repair=repair.link(batch.genomes), objective=objective_for(batch, objective))
    return Routine(_repair_and_score, data)


class _Decoding(Struct):
    decode: Routine
    objective: Routine
    points: Population


@kernel
def _decode_and_score(data: _Decoding, batch: Population, start: int, stop: int) -> None:
    for member in range(start, stop):
        data.decode(batch.genomes[member], data.points.genomes[member])
    data.objective(data.points, start, stop)


def points_of(batch: Population, point: Array) -> Population:
    """Room for a batch's decoded points, which share its score arrays."""
    genomes = np.zeros((len(batch.genomes), len(point)), point.dtype)
    return Population(genomes=genomes, costs=batch.costs, violations=batch.violations)


def through_decoder(
    objective: Routine, decode: Routine, batch: Population, points: Population
) -> Routine:
    """The objective of this batch's genomes."""
    data = _Decoding(
        decode=decode.link(batch.genomes[0], points.genomes[0]),
        objective=objective_for(points, objective),
        points=points,
    )
    return Routine(_decode_and_score, data)


class _Rows(Struct):
    objectives: StructList[Routine]
    batch: Population
    pieces: int = 1
    start: int = 0
    stop: int = 0


class _Sharing(Struct):
    thread_pool: ThreadPool
    rows: _Rows
    score_piece: Routine


@kernel
def _score_piece(rows: _Rows, piece: int) -> None:
    count = rows.stop - rows.start
    start, stop = piece * count // rows.pieces, (piece + 1) * count // rows.pieces
    rows.objectives[piece](rows.batch, rows.start + start, rows.start + stop)


@kernel
def _score_together(data: _Sharing, batch: Population, start: int, stop: int) -> None:
    rows = data.rows
    rows.pieces, rows.start, rows.stop = data.thread_pool.threads, start, stop
    for_each(data.thread_pool, data.score_piece, rows.pieces)


def shared_out(objectives: list[Routine], batch: Population, thread_pool: ThreadPool) -> Routine:
    """The objective of this batch, with a copy for each thread that the pool may have."""
    rows = _Rows(objectives=StructList(each.link(batch, 0, 0) for each in objectives), batch=batch)
    score_piece = Routine(_score_piece, rows).link(0)
    return Routine(
        _score_together, _Sharing(thread_pool=thread_pool, rows=rows, score_piece=score_piece)
    )


@inline
def clear_violations(batch: Population, start: int, stop: int) -> None:
    for member in range(start, stop):
        batch.violations[member] = 0.0


@inline
def settle_score(batch: Population, member: int, sign: float) -> None:
    """Turn objectives into costs. Anything but finite numbers marks the member as failed."""
    batch.costs[member, 0] *= sign
    valid = math.isfinite(batch.violations[member]) & math.isfinite(batch.costs[member, 0])
    for objective in range(1, batch.costs.shape[1]):
        batch.costs[member, objective] *= sign
        valid &= math.isfinite(batch.costs[member, objective])
    if not valid:
        batch.violations[member] = np.inf
        for objective in range(batch.costs.shape[1]):
            batch.costs[member, objective] = np.inf
