"""Tournament selection, with replacement (Goldberg and Deb 1991)."""

from typing import Protocol, Self, runtime_checkable

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Space, Task
from evorun.engine.population import Population, is_better
from evorun.engine.random import Stream, below
from evorun.operators.roles import Selection
from evorun.settings import PopulationSize

USUAL_SIZE = 3


@runtime_checkable
class HasUsualTournament(Protocol):
    """A kind of genome that is customarily bred with tournaments of another size."""

    @property
    def usual_tournament(self) -> int: ...


def _usual_size(space: Space) -> int:
    return space.usual_tournament if isinstance(space, HasUsualTournament) else USUAL_SIZE


class _TournamentSize(Struct):
    size: int


@kernel
def _select(tournament: _TournamentSize, rng: Stream, group: Population, chosen: Array) -> None:
    for place in range(len(chosen)):
        chosen[place] = below(rng, group.size)
    # Round by round, so that no tournament waits for the one before it.
    for _ in range(tournament.size - 1):
        for place in range(len(chosen)):
            pair = chosen[place], below(rng, group.size)
            chosen[place] = pair[int(is_better(group, pair[1], group, pair[0]))]


class Tournament(Selection):
    """Each parent is the best of `size` members drawn at random."""

    size: PopulationSize | None

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(size=_usual_size(space))

    def routine(self, task: Task, population: int) -> Routine:
        return Routine(_select, _TournamentSize(size=self.size or _usual_size(task.space)))
