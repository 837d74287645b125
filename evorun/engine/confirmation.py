"""Giving the final score to each feasible point whose provisional one sets a record."""

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, inline, kernel
from evorun.engine.evaluation import objective_for, settle_score
from evorun.engine.interfaces import Problem
from evorun.engine.population import Population, copy_genes, copy_score, has_failed, is_better
from evorun.engine.protocols import Confirmation, Sample
from evorun.engine.scoring import objective_sign


class _Log(State):
    confirmations: int = 0


class _Buffers(Struct):
    batch: Population
    points: Population
    final: Population
    objective: Routine
    size_class: Routine
    sign: float


class _Shortlist(State):
    buffers: _Buffers
    log: _Log
    best: Population
    # Decoding the best genome again need not give it: it may have been trained since.
    best_point: Array
    best_size_class: int = 0
    # For each size class: the last point confirmed, and the best provisional score up to that size.
    to_beat: Population
    filled: Array
    sample: Sample
    draw: int = 0


@inline
def _raise_scores_to_beat(state: _Shortlist, member: int, size_class: int) -> None:
    batch, to_beat = state.buffers.batch, state.to_beat
    copy_genes(state.buffers.points.genomes[member], to_beat.genomes[size_class])
    state.filled[size_class] = True
    for higher in range(size_class, len(state.filled)):
        if is_better(batch, member, to_beat, higher):
            copy_score(batch, member, to_beat, higher)


@kernel
def _confirm(state: _Shortlist, member: int) -> bool:
    """Whether the member is the new best."""
    buffers, best = state.buffers, state.best
    batch, final, point = buffers.batch, buffers.final, buffers.points.genomes[member]
    if state.draw != state.sample.draw:
        # Scores on different rows cannot be compared.
        state.draw = state.sample.draw
        state.to_beat.violations.fill(np.inf)
    size_class = buffers.size_class(point)
    if batch.violations[member] or not is_better(batch, member, state.to_beat, size_class):
        return False
    copy_genes(point, final.genomes[0])
    final.violations[0] = 0.0
    buffers.objective(final, 0, 1)
    settle_score(final, 0, buffers.sign)
    state.log.confirmations += 1
    if has_failed(final, 0):
        # The search must not go on exploiting a score that did not hold.
        copy_score(final, 0, batch, member)
    else:
        _raise_scores_to_beat(state, member, size_class)
    tied = not (is_better(best, 0, final, 0) or has_failed(final, 0))
    if not (is_better(final, 0, best, 0) or (tied and size_class < state.best_size_class)):
        return False
    copy_genes(batch.genomes[member], best.genomes[0])
    copy_score(final, 0, best, 0)
    copy_genes(point, state.best_point)
    state.best_size_class = size_class
    return True


@kernel
def _only_size_class(_: Struct, point: Array) -> int:
    return 0


@kernel
def _confirm_nothing(_: Struct, member: int) -> bool:
    return False


def no_validator() -> Routine:
    return Routine(_confirm_nothing, Struct()).link(0)


class Validator:
    """Keeps the best point by its final score, and the best of each size class."""

    def __init__(
        self,
        problem: Problem,
        confirmation: Confirmation,
        batch: Population,
        points: Population,
        best: Population,
    ) -> None:
        final, self.log = problem.space.population(1), _Log()
        buffers = _Buffers(
            batch=batch,
            points=points,
            final=final,
            objective=objective_for(final, confirmation.objective),
            size_class=(confirmation.size_class or Routine(_only_size_class, Struct())).link(
                final.genomes[0]
            ),
            sign=objective_sign(problem),
        )
        self._records = _Shortlist(
            buffers=buffers,
            log=self.log,
            best=best,
            best_point=problem.space.row(),
            to_beat=problem.space.population(confirmation.size_classes),
            filled=np.zeros(confirmation.size_classes, bool),
            sample=confirmation.sample,
        )
        self._artifacts = confirmation.artifacts
        self.routine = Routine(_confirm, self._records).link(0)

    @property
    def best_point(self) -> Array:
        return self._records.best_point.copy()

    def artifacts(self) -> dict[str, str]:
        shortlist = self._records.to_beat.genomes[self._records.filled]
        return self._artifacts([*shortlist, self.best_point])
