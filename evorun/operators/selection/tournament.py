"""Tournament selection, with replacement (Goldberg and Deb 1991)."""

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population, is_better
from evorun.engine.random import Stream, below
from evorun.operators.roles import Selection
from evorun.settings import PopulationSize


class _Contest(Struct):
    size: int


@kernel
def _select(contest: _Contest, rng: Stream, group: Population, chosen: Array) -> None:
    for place in range(len(chosen)):
        winner = below(rng, group.size)
        for _ in range(contest.size - 1):
            rival = below(rng, group.size)
            winner = rival if is_better(group, rival, group, winner) else winner
        chosen[place] = winner


class Tournament(Selection):
    size: PopulationSize

    def routine(self, task: Task, population: int) -> Routine:
        return Routine(_select, _Contest(size=self.size))
