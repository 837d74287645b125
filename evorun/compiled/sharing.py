"""Which structs hold the address of an array's memory, so that it can be moved under them."""

import threading
import weakref
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

PRUNED_EVERY = 64
# By the id of the array that owns the memory: a weak reference to it, and then for each field a
# weak reference to its struct, its name and its word.
_holders: dict[int, tuple[Any, list[tuple[Any, str, int]]]] = {}
# `active` is true while Python is being called from a kernel on this thread.
calling = threading.local()


def address_of(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


def owner_of(array: NDArray[Any]) -> NDArray[Any]:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def hold(array: NDArray[Any], struct: Any, name: str, word: int) -> None:
    if (key := id(owner := owner_of(array))) not in _holders:
        _holders[key] = weakref.ref(owner, partial(_holders.pop, key)), []
    fields = _holders[key][1]
    # A problem's arrays outlast the structs of many runs.
    if len(fields) % PRUNED_EVERY == PRUNED_EVERY - 1:
        fields[:] = [field for field in fields if field[0]() is not None]
    fields.append((weakref.ref(struct), name, word))


def holders_of(array: NDArray[Any]) -> tuple[NDArray[Any], list[tuple[Any, str, int]]]:
    """The whole of the memory, and the fields that still refer to it."""
    owner = owner_of(array)
    held = ((struct(), name, word) for struct, name, word in _holders[id(owner)][1])
    return owner, [(s, n, w) for s, n, w in held if s and owner_of(vars(s)[n]) is owner]


def may_move() -> bool:
    """A kernel that waits for a callback still has the addresses that it has read."""
    return not vars(calling).get("active")
