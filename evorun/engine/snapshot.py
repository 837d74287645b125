"""Saving every State that a run holds, and putting it back."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, StructList, kernel
from evorun.compiled.callbacks import Callback
from evorun.compiled.structs import lasting_fields, number_words
from evorun.engine.population import copy_genes
from evorun.records.checkpoint import LayoutError


class PythonState:
    """The data of a plain Python routine, which checkpoints save though its shape may change."""

    def dump(self) -> dict[str, Any]:
        """Arrays, numbers and texts, by name."""
        raise NotImplementedError

    def load(self, saved: Mapping[str, Any]) -> None:
        """Raises KeyError if it is not what `dump` gave."""
        raise NotImplementedError


def _reachable(value: Any, path: str, seen: set[int]) -> Iterator[tuple[str, State | PythonState]]:
    if isinstance(value, Routine):
        yield from _reachable(value.data, path, seen)
    elif isinstance(value, Callback):
        # A compiled method can take some of its steps in the methods of a PythonState.
        yield from _reachable(getattr(value.function, "__self__", None), path, seen)
    elif isinstance(value, StructList):
        for place, item in enumerate(value):
            yield from _reachable(item, f"{path}{place}.", seen)
    elif isinstance(value, State | PythonState) and id(value) not in seen:
        seen.add(id(value))
        yield path, value
        for name, field in lasting_fields(value) if isinstance(value, State) else ():
            yield from _reachable(field, f"{path}{name}.", seen)


def states_in(value: Any, path: str, seen: set[int]) -> Iterator[tuple[str, State]]:
    """Each State that can be reached through States, once, with the dotted path to it."""
    return ((at, each) for at, each in _reachable(value, path, seen) if isinstance(each, State))


def _python_states(state: State) -> Iterator[tuple[str, PythonState]]:
    reachable = _reachable(state, "", set())
    return ((path, each) for path, each in reachable if isinstance(each, PythonState))


def _is_changing_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.flags.writeable


def _saved_fields(state: State) -> Iterator[tuple[str, State, str]]:
    for path, owner in states_in(state, "", set()):
        for name, value in lasting_fields(owner):
            if _is_changing_array(value) or isinstance(value, int | float | np.integer):
                yield path + name, owner, name


def snapshot(state: State) -> dict[str, Any]:
    """Numbers and arrays by their dotted paths. The arrays are not copied."""
    saved = {path: getattr(owner, name) for path, owner, name in _saved_fields(state)}
    for path, each in _python_states(state):
        saved |= {path + name: value for name, value in each.dump().items()}
    return saved


def _layout(value: Any) -> tuple[Any, ...]:
    return (value.shape, value.dtype) if isinstance(value, np.ndarray) else ()


def restore(state: State, saved: Mapping[str, Any]) -> None:
    """Raises LayoutError if `saved` is not a snapshot of such a state."""
    for path, owner, name in _saved_fields(state):
        if path not in saved or _layout(saved[path]) != _layout(getattr(owner, name)):
            raise LayoutError(f"{path} is missing or has another shape")
    for path, each in _python_states(state):
        try:
            each.load({k.removeprefix(path): v for k, v in saved.items() if k.startswith(path)})
        except KeyError as error:
            raise LayoutError(f"{path}{error.args[0]} is missing") from error
    for path, owner, name in _saved_fields(state):
        setattr(owner, name, saved[path])


@contextmanager
def rehearsal(state: State) -> Iterator[None]:
    """Whatever is done to the state inside is undone."""
    saved = copy.deepcopy(snapshot(state))
    try:
        yield
    finally:
        restore(state, saved)


class Memory(Struct):
    """The bytes of one array of a state, and a copy of them."""

    live: Array
    saved: Array


def remember(state: State, apart_from: State) -> StructList[Memory]:
    """The state as it is now, in a form that a kernel can `recall`."""
    arrays = []
    for _, owner in states_in(state, "", {id(apart_from)}):
        arrays += [
            number_words(owner),
            *(v for _, v in lasting_fields(owner) if _is_changing_array(v)),
        ]
    views = (array.reshape(-1).view(np.uint8) for array in arrays)
    return StructList(Memory(live=view, saved=view.copy()) for view in views)


@kernel
def recall(memories: StructList[Memory]) -> None:
    for place in range(len(memories)):
        copy_genes(memories[place].saved, memories[place].live)
