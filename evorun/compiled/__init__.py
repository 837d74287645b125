"""Everything that touches Numba: kernels, the data that they share with Python, and the cache."""

from evorun.compiled import lowering as _lowering  # noqa: F401  (teaches Numba our types)
from evorun.compiled.kernels import inline, kernel, summing_kernel
from evorun.compiled.structs import Array, Routine, Scratch, State, Struct, StructList, Word, signed

__all__ = [
    "Array",
    "Routine",
    "Scratch",
    "State",
    "Struct",
    "StructList",
    "Word",
    "inline",
    "kernel",
    "signed",
    "summing_kernel",
]
