"""Which structs hold the address of an array's memory, so that it can be moved under them."""

import threading
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

# By the id of the array that owns the memory: each struct, with the field's name and its word.
_holders: dict[int, weakref.WeakKeyDictionary[Any, dict[str, int]]] = {}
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
        _holders[key] = weakref.WeakKeyDictionary()
        weakref.finalize(owner, _holders.pop, key).atexit = False
    _holders[key].setdefault(struct, {})[name] = word


def holders_of(array: NDArray[Any]) -> tuple[NDArray[Any], list[tuple[Any, str, int]]]:
    """The whole of the memory, and the fields that still refer to it."""
    owner = owner_of(array)
    held = ((s, name, word) for s, own in _holders[id(owner)].items() for name, word in own.items())
    return owner, [field for field in held if owner_of(vars(field[0])[field[1]]) is owner]


def may_move() -> bool:
    """A kernel that waits for a callback still has the addresses that it has read."""
    return not vars(calling).get("active")
