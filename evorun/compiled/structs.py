"""Named data and callable values that Python and compiled code share without copying.

Both reach a kernel as one pointer into a block of 64-bit words. A number takes one word; an array
takes its address and then its shape; a nested struct or a routine takes its address.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    NamedTuple,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    dataclass_transform,
    get_args,
)

import numba
import numpy as np
import numpy.ma  # Numba would import it in the middle of the first timed run.
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray

from evorun.compiled.kernels import Kernel, is_called_from_outside
from evorun.compiled.sharing import address_of, hold, holders_of, may_move

Array: TypeAlias = NDArray[Any]
Word: TypeAlias = np.uint64
# In a kernel, int() would leave an unsigned number unsigned.
signed = cast(Callable[[Any], int], np.int64)
T = TypeVar("T")
# A field that is written before it is read in every step, so that checkpoints can leave it out.
Scratch: TypeAlias = Annotated[T, "scratch"]


class Field(NamedTuple):
    """A struct's field: its Numba type, and its first word in the block."""

    type: Any
    offset: int


class StructType(types.Type):
    """What Numba knows of a Struct."""

    def __init__(self, label: str, fields: dict[str, Field]) -> None:
        self.fields = fields
        # The name keys the disk cache and the linker's symbols, so it must pin down the layout.
        layout = hashlib.sha256(str(fields).encode()).hexdigest()[:12]
        super().__init__(f"{label}_{layout}")


class RoutineType(types.Callable):
    """What Numba knows of a linked Routine: only its signature."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature
        super().__init__(f"Routine[{signature}]")

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        fits = len(args) == len(self.signature.args) and all(
            map(context.can_convert, args, self.signature.args)
        )
        return self.signature.replace(recvr=self) if fits and not kws else None

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [self.signature], False

    def get_impl_key(self, sig: Any) -> Any:
        return RoutineType


class StructListType(types.Type):
    """What Numba knows of a StructList."""

    def __init__(self, item_type: Any) -> None:
        self.item_type = item_type
        super().__init__(f"Several[{item_type}]")


class NumberKind(NamedTuple):
    """How one of Python's kinds of number is stored in a word."""

    numba_type: Any
    storage: str
    to_python: Callable[[Any], Any]


NUMBER_KINDS = {
    int: NumberKind(types.int64, "q", int),
    float: NumberKind(types.float64, "d", float),
    bool: NumberKind(types.boolean, "q", bool),
    Word: NumberKind(types.uint64, "Q", Word),
}


class _Number:
    """Reads and writes one word of a struct."""

    def __init__(self, kind: NumberKind, offset: int) -> None:
        self.kind = kind
        self.offset = offset

    def __get__(self, struct: "Struct", owner: type) -> Any:
        return self.kind.to_python(struct._views[self.kind.storage][self.offset])

    def __set__(self, struct: "Struct", value: Any) -> None:
        struct._views[self.kind.storage][self.offset] = value


@cache
@global_compiler_lock
def _struct_type(label: str, fields: tuple[tuple[str, Field], ...]) -> StructType:
    return StructType(label, dict(fields))


@dataclass_transform(kw_only_default=True)
class Struct:
    """Declared like a dataclass. Assigning to an array field copies the values into it.

    evorun's own code relies on that happening in place. For a plug-in the field first moves to new
    memory, so that an array that was read from it earlier keeps its values, as Python's would.
    """

    _numbers: ClassVar[dict[str, _Number]] = {}
    _references: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _scratch: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        cls._numbers, cls._defaults = dict(cls._numbers), dict(cls._defaults)
        for name, annotation in inspect.get_annotations(cls, eval_str=True).items():
            if name in vars(cls):
                cls._defaults[name] = vars(cls)[name]
            if "scratch" in get_args(annotation)[1:]:
                cls._scratch, annotation = cls._scratch | {name}, get_args(annotation)[0]
            if annotation in NUMBER_KINDS:
                cls._numbers[name] = _Number(NUMBER_KINDS[annotation], len(cls._numbers))
                setattr(cls, name, cls._numbers[name])
            else:
                cls._references += (name,)

    def __init__(self, **values: Any) -> None:
        values = self._defaults | values
        label = type(self).__name__
        if mismatch := values.keys() ^ {*self._numbers, *self._references}:
            raise TypeError(f"{label}: missing or unknown fields {sorted(mismatch)}")
        fields = {name: Field(n.kind.numba_type, n.offset) for name, n in self._numbers.items()}
        words = [0] * len(fields)
        for name in self._references:
            value = vars(self)[name] = values[name]
            fields[name] = Field(_reference_type(value, f"{label}.{name}"), len(words))
            is_array = isinstance(value, np.ndarray)
            if is_array:
                hold(value, self, name, len(words))
            words += [address_of(value), *value.shape] if is_array else [value._address]
        block = np.array(words, dtype=np.uint64)
        vars(self).update(
            _block=block,
            _address=address_of(block),
            _views={code: block.view(code).data for code in "qdQ"},
            _numba_type_=_struct_type(label, tuple(fields.items())),
            _interpreted=any(getattr(values[n], "interpreted", False) for n in self._references),
        )
        for name in self._numbers:
            setattr(self, name, values[name])

    @classmethod
    def extending(cls, base: "Struct", **more: Any) -> Self:
        """With the fields of an instance of a parent class, and the further ones of this class."""
        return cls(**dict(fields_of(base)) | more)

    _block: Array
    _address: int
    _views: dict[str, Any]
    _interpreted: bool

    @property
    def interpreted(self) -> bool:
        """Whether plain Python code is held here, so that no kernel can be compiled for it."""
        return self._interpreted

    def _check_number(self, name: str, value: Any) -> None:
        """Raise ValueError for a value from Python that would send a kernel out of bounds."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._numbers:
            self._check_number(name, value)
            super().__setattr__(name, value)
        elif isinstance(vars(self).get(name), np.ndarray):
            if value is not vars(self)[name] and is_called_from_outside() and may_move():
                _move_to_new_memory(vars(self)[name])
            vars(self)[name][...] = value
        else:
            raise AttributeError(f"{type(self).__name__}.{name} cannot be assigned")


class State(Struct):
    """A struct that checkpoints save. A plain Struct holds only settings and scratch space."""


def _move_to_new_memory(array: Array) -> None:
    """All the structs that share this memory move together."""
    whole, holders = holders_of(array)
    moved = whole.copy(order="K")
    for struct, name, word in holders:
        old = vars(struct)[name]
        offset = address_of(old) - address_of(whole)
        new = np.ndarray(old.shape, old.dtype, moved.ravel(order="K"), offset)
        new.flags.writeable = old.flags.writeable
        vars(struct)[name], struct._block[word] = new, address_of(new)
        hold(new, struct, name, word)


def fields_of(struct: Struct) -> Iterator[tuple[str, Any]]:
    for name in (*struct._numbers, *struct._references):
        yield name, getattr(struct, name)


def lasting_fields(state: State) -> Iterator[tuple[str, Any]]:
    return ((name, value) for name, value in fields_of(state) if name not in state._scratch)


def number_words(struct: Struct) -> Array:
    """A live view of the words that hold the struct's numbers."""
    return struct._block[: len(struct._numbers)]


def number_dtypes(struct: Struct) -> dict[str, str]:
    return {name: number.kind.storage for name, number in struct._numbers.items()}


def _reference_type(value: Any, label: str) -> Any:
    if isinstance(value, np.ndarray) and value.flags.c_contiguous and value.ndim:
        return _array_type(value.dtype, value.ndim, value.flags.writeable)
    if isinstance(value, Struct | StructList) or (isinstance(value, Routine) and value.linked):
        return value._numba_type_  # type: ignore[union-attr]
    raise TypeError(
        f"{label} must be a C-contiguous array, a Struct or a linked Routine, or be declared "
        f"int, float or bool; it is {value!r}"
    )


@cache
@global_compiler_lock
def _array_type(dtype: np.dtype[Any], dimensions: int, writeable: bool) -> Any:
    return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly=not writeable)


class Routine:
    """A function with its first argument bound.

    A kernel calls a routine by address, knowing neither the function nor the type of its data. So
    the loop, each algorithm, each operator and each objective is compiled once, not once for every
    combination.
    """

    def __init__(self, function: Callable[..., Any], data: Any) -> None:
        self.function = function
        self.data = data
        self.interpreted: bool = not isinstance(function, Kernel) or data.interpreted
        self.linked = False
        self._block = np.zeros(2, dtype=np.uint64)
        self._address: int = address_of(self._block)
        self._numba_type_ = types.pyobject

    def __call__(self, *args: Any) -> Any:
        if isinstance(self.function, Kernel):
            return self.function.call(is_called_from_outside(), self.data, *args)
        return self.function(self.data, *args)

    def link(self, *examples: Any) -> "Routine":
        """Compile for arguments like these, so that the routine can be a field of a struct."""
        linked = Routine(self.function, self.data)
        linked.linked = True
        if isinstance(self.function, Kernel) and not self.interpreted:
            argument_types = tuple(map(_argument_type, (self.data, *examples)))
            code, returned = self.function.entry(argument_types)
            linked._block[:] = code, self.data._address
            linked._numba_type_ = RoutineType(returned(*argument_types[1:]))
        return linked


class StructList(Generic[T]):
    """Structs or linked routines of one type, for a kernel to index. Its type omits how many."""

    def __init__(self, given: Iterable[T]) -> None:
        items: tuple[Any, ...] = tuple(given)
        self._items = items
        (item_type,) = {_reference_type(item, "An item of a StructList") for item in items}
        self.interpreted = any(item.interpreted for item in items)
        self._block = np.array([len(items), *(item._address for item in items)], np.uint64)
        self._address = address_of(self._block)
        self._numba_type_ = StructListType(item_type)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        return iter(self._items)

    def __getitem__(self, place: int) -> T:
        return cast(T, self._items[place])


def _argument_type(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _reference_type(value, "An example argument")
    return getattr(value, "_numba_type_", None) or numba.typeof(value)
