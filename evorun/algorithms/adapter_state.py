"""Saving the state of a method in Python as JSON and arrays, with nothing pickled."""

import json
from collections.abc import Collection, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from evorun.api import Batch
from evorun.compiled import Array
from evorun.compiled.sharing import address_of, owner_of

_CONTAINERS = {"list": list, "tuple": tuple, "dict": dict}
# Classes that are made again from their attributes, as keywords.
PLAIN_RECORDS = (Batch, SimpleNamespace)


class _Writer:
    """Two names for one array or list, and views of one array, still share after a resume."""

    def __init__(self, given: Mapping[str, Any], records: Collection[type]) -> None:
        self._records = records
        self.arrays: dict[str, Array] = {}
        self._given = {id(value): name for name, value in given.items()}
        self._numbers: dict[int, tuple[int, Any]] = {}

    def _number(self, value: Any) -> int:
        # The value is kept, so that its id cannot be used again.
        return self._numbers.setdefault(id(value), (len(self._numbers), value))[0]

    def _view(self, array: Array) -> list[Any]:
        owner = owner_of(array)
        if not (owner.flags.forc and array.size):
            owner = array = array.copy()
        self.arrays[name := f"array{self._number(owner)}"] = owner.ravel(order="K")
        offset = address_of(array) - address_of(owner)
        return [name, array.shape, array.dtype.str, offset, array.strides]

    def encode(self, value: Any, path: str) -> Any:
        kind = type(value).__name__
        if id(value) in self._given:
            return {"given": self._given[id(value)]}
        if type(value) in (type(None), bool, int, float, str):
            return value
        is_numpy = type(value) is np.ndarray or isinstance(value, np.generic)
        if is_numpy and value.dtype.kind in "biufcU":
            return {"array" if kind == "ndarray" else "scalar": self._view(np.asarray(value))}
        if type(value) not in (*_CONTAINERS.values(), *self._records):
            raise TypeError(
                f"{path} cannot be checkpointed, as it holds a {kind}. Keep numbers, texts, arrays "
                "and batches in the state, alone or in lists, tuples and dicts"
            )
        if id(value) in self._numbers:
            return {"same": self._number(value)}
        number = self._number(value)
        if type(value) in self._records:
            items: Any = {k: self.encode(v, f"{path}.{k}") for k, v in vars(value).items()}
        else:
            items = [self.encode(v, path) for v in (value.items() if kind == "dict" else value)]
        return {"kind": kind, "number": number, "items": items}


def dumped(
    values: SimpleNamespace, given: Mapping[str, Any], records: Collection[type] = ()
) -> dict[str, Any]:
    """`given` has the objects that the engine hands out, which the state may refer to."""
    writer = _Writer(given, (*PLAIN_RECORDS, *records))
    return {"tree": json.dumps(writer.encode(values, "state")), **writer.arrays}


def loaded(
    saved: Mapping[str, Any], given: Mapping[str, Any], records: Collection[type] = ()
) -> Any:
    classes = {each.__name__: each for each in (*PLAIN_RECORDS, *records)}
    arrays = {name: np.array(value) for name, value in saved.items() if name.startswith("array")}
    made: dict[int, Any] = {}

    def view(name: str, shape: list[int], dtype: str, offset: int, strides: list[int]) -> Array:
        if np.dtype(dtype).hasobject:
            raise ValueError("it holds an array of objects")
        return np.ndarray(shape, dtype, arrays[name], offset, strides)

    def decode(node: Any) -> Any:
        match node:
            case {"given": name}:
                return given[name]
            case {"same": number}:
                return made[number]
            case {"array": place}:
                return view(*place)
            case {"scalar": place}:
                return view(*place)[()]
            case {"kind": kind, "number": number, "items": dict(items)}:
                made[number] = classes[kind](**{k: decode(item) for k, item in items.items()})
                return made[number]
            case {"kind": kind, "number": number, "items": items}:
                made[number] = _CONTAINERS[kind](map(decode, items))
                return made[number]
        return node

    return decode(json.loads(saved["tree"]))
