"""Local search on each genome before it is scored. The method gets the improved genome back."""

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, kernel
from evorun.engine.population import Population


class InnerMoves(State):
    """The log's count of local-search moves."""

    local_moves: int = 0


class _Improving(Struct):
    improve: Routine
    objective: Routine
    moves: Array


@kernel
def _improve_and_score(data: _Improving, batch: Population, start: int, stop: int) -> None:
    for member in range(start, stop):
        data.moves[member] = data.improve(batch.genomes[member])
    data.objective(batch, start, stop)


class _Counting(State):
    objective: Routine
    log: InnerMoves
    scratch: _Improving


@kernel
def _score_and_count(data: _Counting, batch: Population, start: int, stop: int) -> None:
    data.objective(batch, start, stop)
    data.log.local_moves += data.scratch.moves[start:stop].sum()


class Improver:
    """Each thread notes its moves by row, and one of them adds those up afterwards."""

    def __init__(self, batch: Population) -> None:
        self.log = InnerMoves()
        self._batch, self._moves = batch, np.zeros(len(batch.genomes), np.int64)

    def before(self, objective: Routine, improve: Routine) -> Routine:
        improve = improve.link(self._batch.genomes[0])
        self._scratch = _Improving(improve=improve, objective=objective, moves=self._moves)
        return Routine(_improve_and_score, self._scratch)

    def counted(self, objective: Routine) -> Routine:
        data = _Counting(objective=objective, log=self.log, scratch=self._scratch)
        return Routine(_score_and_count, data)
