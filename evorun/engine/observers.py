"""The loop's routines that only look on, where there are none or several of them."""

from evorun.compiled import Routine, State, Struct, kernel
from evorun.engine.tables import Observer


class _Pair(State):
    first: Routine
    second: Routine


@kernel
def _observe_nothing(_: Struct, generation: int) -> bool:
    return False


@kernel
def _observe_both(pair: _Pair, generation: int) -> bool:
    return bool(pair.first(generation) | pair.second(generation))


@kernel
def _inspect_nothing(_: Struct, member: int) -> None:
    pass


def all_of(observers: list[Observer]) -> Routine:
    routines = [observer.after_generation for observer in observers]
    joined = routines.pop() if routines else Routine(_observe_nothing, Struct())
    for routine in routines:
        joined = Routine(_observe_both, _Pair(first=routine.link(0), second=joined.link(0)))
    return joined


def no_inspector() -> Routine:
    return Routine(_inspect_nothing, Struct()).link(0)
