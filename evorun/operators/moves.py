"""What a trajectory method can expect of its neighbourhood."""

from collections.abc import Callable
from dataclasses import dataclass

from evorun.compiled import Array, Routine, State, inline, kernel


class Move(State):
    """A description of one move, from which it can be made again."""

    # The first and last place that it changes, and a real gene's new value or a place between.
    first: int = 0
    last: int = 0
    value: float = 0.0
    # The genes or items by which a tabu list knows it, and knows its undoing.
    one: int = 0
    other: int = 0


@inline
def copy_move(source: Move, target: Move) -> None:
    target.first, target.last, target.value = source.first, source.last, source.value
    target.one, target.other = source.one, source.other


@dataclass(frozen=True)
class Neighbourhood:
    """The routines that propose, keep and undo the moves of one kind."""

    move: Move
    # (genome): a trajectory starts here.
    begin: Routine
    # (rng, genome): go to a neighbour, in place, and describe that in `move`.
    propose: Routine
    # (genome, keep, succeeded): keep the move or take it back.
    settle: Routine
    # (genome): make the move that `move` describes, for good.
    redo: Routine
    # The least change in cost worth resolving, as a share of a move's change at the start.
    resolution: float


def bound(move: Move, data: State, resolution: float, *steps: Callable[..., None]) -> Neighbourhood:
    begin, propose, settle, redo = (Routine(step, data) for step in steps)
    return Neighbourhood(move, begin, propose, settle, redo, resolution)


@kernel
def begin_anywhere(_: State, genome: Array) -> None:
    pass
