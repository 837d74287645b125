"""Noticing that an objective which is held to be repeatable gives two scores for one genome."""

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, Word, inline, kernel
from evorun.engine.interfaces import Problem, is_built_in
from evorun.engine.population import Population, has_failed
from evorun.engine.protocols import RecordsEvaluations, change_times_of, confirmation_of
from evorun.engine.recheck import RELATIVE_ROUNDING, ROUNDING_NEAR_ZERO
from evorun.engine.scoring import objective_sign

# A genome is remembered until another one falls into its slot.
SLOTS = 1024
TWO_VALUES = "The same design was evaluated twice, and gave different values"


class _Genes(Struct):
    # The batch's genomes, as unsigned numbers.
    words: Array


class RecentScores(State):
    """The scores of recent genomes by their hashes, and the first two that have disagreed."""

    batch: Population
    genes: _Genes
    hashes: Array
    # A row for each slot: the costs, and then the violation.
    scores: Array
    # The size of the first score in each column, by which rounding near 0 is judged.
    scales: Array
    column: int = -1
    earlier: float = 0.0
    later: float = 0.0

    @property
    def routine(self) -> Routine:
        return Routine(_compare_with_earlier, self).link(0)

    def notes(self, problem: Problem) -> list[str]:
        if self.column < 0:
            return []
        is_objective = self.column < problem.objectives
        sign = objective_sign(problem) if is_objective else 1.0
        return [
            f"{TWO_VALUES} of its {'objective' if is_objective else 'constraint violation'}: "
            f"{sign * self.earlier:.10g} and {sign * self.later:.10g}. The best fitness is "
            "therefore likely to be a lucky draw. Set problem.noisy=true to get a mean of fresh "
            "draws instead."
        ]


@inline
def _hash(genes: Array) -> Word:
    """A sum of mixed words, so that no gene waits for the one before. It is never 0."""
    total = Word(0)
    for place in range(len(genes)):
        word = Word(genes[place]) + Word(place + 1) * Word(0x9E3779B97F4A7C15)
        word = (word ^ (word >> Word(32))) * Word(0xBF58476D1CE4E5B9)
        total += (word ^ (word >> Word(29))) * Word(0x94D049BB133111EB)
    return total | Word(1)


@kernel
def _compare_with_earlier(state: RecentScores, member: int) -> None:
    batch = state.batch
    if state.column >= 0 or has_failed(batch, member):
        return
    code, objectives = _hash(state.genes.words[member]), batch.costs.shape[1]
    slot = (code >> Word(32)) % Word(SLOTS)
    is_repeat, state.hashes[slot] = state.hashes[slot] == code, code
    for column in range(objectives + 1):
        later = batch.costs[member, column] if column < objectives else batch.violations[member]
        earlier, state.scores[slot, column] = state.scores[slot, column], later
        if state.scales[column] == 0:
            state.scales[column] = min(1.0, abs(later))
        rounding = RELATIVE_ROUNDING * abs(later) + ROUNDING_NEAR_ZERO * state.scales[column]
        if is_repeat and abs(later - earlier) > rounding:
            state.column, state.earlier, state.later = column, earlier, later
            return


def watch_for_noise(problem: Problem, batch: Population) -> RecentScores | None:
    """None for a built-in objective, and for one whose scores are meant to change."""
    is_users = isinstance(problem, RecordsEvaluations) or not is_built_in(problem)
    if not is_users or change_times_of(problem) or confirmation_of(problem):
        return None
    return RecentScores(
        batch=batch,
        genes=_Genes(words=batch.genomes.view(f"u{batch.genomes.itemsize}")),
        hashes=np.zeros(SLOTS, Word),
        scores=np.zeros((SLOTS, problem.objectives + 1)),
        scales=np.zeros(problem.objectives + 1),
    )
