"""Giving the final score to each feasible point whose provisional one sets a record."""

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, inline, kernel
from evorun.engine.evaluation import objective_for, settle_score
from evorun.engine.population import Population, copy_genes, copy_score, has_failed, is_better
from evorun.engine.problem import Confirmation, Problem, Sample
from evorun.engine.scoring import objective_sign


class _Log(State):
    confirmations: int = 0


class _Hearing(Struct):
    batch: Population
    points: Population
    verdict: Population
    objective: Routine
    tier: Routine
    sign: float


class _Records(State):
    hearing: _Hearing
    log: _Log
    best: Population
    # Decoding the best genome again need not give it: it may have been trained since.
    best_point: Array
    best_tier: int = 0
    # For each tier: the last point confirmed, and the best provisional score in it or below it.
    bars: Population
    filled: Array
    sample: Sample
    draw: int = 0


@inline
def _raise_bars(records: _Records, member: int, tier: int) -> None:
    batch, bars = records.hearing.batch, records.bars
    copy_genes(records.hearing.points.genomes[member], bars.genomes[tier])
    records.filled[tier] = True
    for higher in range(tier, len(records.filled)):
        if is_better(batch, member, bars, higher):
            copy_score(batch, member, bars, higher)


@kernel
def _confirm(records: _Records, member: int) -> bool:
    """Whether the member is the new best."""
    hearing, best = records.hearing, records.best
    batch, verdict, point = hearing.batch, hearing.verdict, hearing.points.genomes[member]
    if records.draw != records.sample.draw:
        # Scores on different rows cannot be compared.
        records.draw = records.sample.draw
        records.bars.violations.fill(np.inf)
    tier = hearing.tier(point)
    if batch.violations[member] or not is_better(batch, member, records.bars, tier):
        return False
    copy_genes(point, verdict.genomes[0])
    verdict.violations[0] = 0.0
    hearing.objective(verdict, 0, 1)
    settle_score(verdict, 0, hearing.sign)
    records.log.confirmations += 1
    if has_failed(verdict, 0):
        # The search must not go on exploiting a score that did not hold.
        copy_score(verdict, 0, batch, member)
    else:
        _raise_bars(records, member, tier)
    tied = not (is_better(best, 0, verdict, 0) or has_failed(verdict, 0))
    if not (is_better(verdict, 0, best, 0) or (tied and tier < records.best_tier)):
        return False
    copy_genes(batch.genomes[member], best.genomes[0])
    copy_score(verdict, 0, best, 0)
    copy_genes(point, records.best_point)
    records.best_tier = tier
    return True


@kernel
def _only_tier(_: Struct, point: Array) -> int:
    return 0


@kernel
def _confirm_nothing(_: Struct, member: int) -> bool:
    return False


def no_referee() -> Routine:
    return Routine(_confirm_nothing, Struct()).link(0)


class Referee:
    def __init__(
        self,
        problem: Problem,
        confirmation: Confirmation,
        batch: Population,
        points: Population,
        best: Population,
    ) -> None:
        verdict, self.log = problem.space.population(1), _Log()
        hearing = _Hearing(
            batch=batch,
            points=points,
            verdict=verdict,
            objective=objective_for(verdict, confirmation.objective),
            tier=(confirmation.tier or Routine(_only_tier, Struct())).link(verdict.genomes[0]),
            sign=objective_sign(problem),
        )
        self._records = _Records(
            hearing=hearing,
            log=self.log,
            best=best,
            best_point=problem.space.row(),
            bars=problem.space.population(confirmation.tiers),
            filled=np.zeros(confirmation.tiers, bool),
            sample=confirmation.sample,
        )
        self.routine = Routine(_confirm, self._records).link(0)

    @property
    def best_point(self) -> Array:
        return self._records.best_point.copy()

    @property
    def shortlist(self) -> list[Array]:
        return list(self._records.bars.genomes[self._records.filled])
