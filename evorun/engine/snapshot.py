"""Every State that a run holds, as named arrays and back."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from evorun.compiled import Routine, State
from evorun.compiled.structs import fields_of


def _saved_fields(state: State, prefix: str, seen: set[int]) -> Iterator[tuple[str, State, str]]:
    """The dotted path, owner and name of each number and array. A shared State comes once."""
    seen.add(id(state))
    for name, value in fields_of(state):
        held = value.data if isinstance(value, Routine) else value
        if isinstance(held, State):
            if id(held) not in seen:
                yield from _saved_fields(held, f"{prefix}{name}.", seen)
        elif isinstance(value, np.ndarray):
            if value.flags.writeable:
                yield prefix + name, state, name
        elif isinstance(value, int | float | np.integer):
            yield prefix + name, state, name


def snapshot(state: State) -> dict[str, Any]:
    fields = _saved_fields(state, "", set())
    return {path: getattr(owner, name) for path, owner, name in fields}


def _layout(value: Any) -> tuple[Any, ...]:
    return (value.shape, value.dtype) if isinstance(value, np.ndarray) else ()


def restore(state: State, saved: Mapping[str, Any]) -> None:
    """Raises ValueError, with nothing changed, if `saved` is not a snapshot of such a state."""
    for path, current in snapshot(state).items():
        if path not in saved or _layout(saved[path]) != _layout(current):
            raise ValueError(f"{path} is missing or has another shape")
    for path, owner, name in _saved_fields(state, "", set()):
        setattr(owner, name, saved[path])
