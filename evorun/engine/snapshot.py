"""Saving every State that a run holds, and putting it back."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine, State, Struct, StructList, kernel
from evorun.compiled.structs import lasting_fields, number_words
from evorun.engine.population import copy_genes
from evorun.records.checkpoint import LayoutError


def states_in(value: Any, path: str, seen: set[int]) -> Iterator[tuple[str, State]]:
    """Each State that can be reached through States, once, with the dotted path to it."""
    if isinstance(value, Routine):
        yield from states_in(value.data, path, seen)
    elif isinstance(value, StructList):
        for place, item in enumerate(value):
            yield from states_in(item, f"{path}{place}.", seen)
    elif isinstance(value, State) and id(value) not in seen:
        seen.add(id(value))
        yield path, value
        for name, field in lasting_fields(value):
            yield from states_in(field, f"{path}{name}.", seen)


def _is_changing_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.flags.writeable


def _saved_fields(state: State) -> Iterator[tuple[str, State, str]]:
    for path, owner in states_in(state, "", set()):
        for name, value in lasting_fields(owner):
            if _is_changing_array(value) or isinstance(value, int | float | np.integer):
                yield path + name, owner, name


def snapshot(state: State) -> dict[str, Any]:
    """Numbers and arrays by their dotted paths. The arrays are not copied."""
    return {path: getattr(owner, name) for path, owner, name in _saved_fields(state)}


def _layout(value: Any) -> tuple[Any, ...]:
    return (value.shape, value.dtype) if isinstance(value, np.ndarray) else ()


def restore(state: State, saved: Mapping[str, Any]) -> None:
    """Raises LayoutError, with nothing changed, if `saved` is not a snapshot of such a state."""
    for path, current in snapshot(state).items():
        if path not in saved or _layout(saved[path]) != _layout(current):
            raise LayoutError(f"{path} is missing or has another shape")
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
