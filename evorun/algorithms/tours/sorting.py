"""Sorting and searching short lists of places. NumPy's versions take seconds to compile."""

from evorun.compiled import Array, Word, inline, kernel


@kernel
def sort(values: Array) -> None:
    """Shell's sort, with Knuth's gaps."""
    gap = 1
    while 9 * gap < len(values):
        gap = 3 * gap + 1
    while gap:
        for placed in range(gap, len(values)):
            value, at = values[placed], placed
            while at >= gap and values[Word(at - gap)] > value:
                values[Word(at)], at = values[Word(at - gap)], at - gap
            values[Word(at)] = value
        gap //= 3


@inline
def count_below(ascending: Array, value: int) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low
