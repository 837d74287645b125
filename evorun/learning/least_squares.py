"""The linear algebra of a Levenberg-Marquardt step (Marquardt 1963)."""

import math
from typing import Any

import numpy as np

from evorun.compiled import Array, Struct, kernel, summing_kernel


class Equations(Struct):
    """The normal equations, in the first `size` rows. Only lower triangles are kept."""

    products: Array
    gradient: Array
    factor: Array
    step: Array
    numbers: Array
    size: int = 0


def equations_for(parameters: int) -> Equations:
    square, line = np.zeros((2, parameters, parameters)), np.zeros((2, parameters))
    return Equations(
        products=square[0],
        factor=square[1],
        gradient=line[0],
        step=line[1],
        numbers=np.arange(parameters, dtype=np.uint32),
    )


@summing_kernel
def dot(one: Array, other: Array) -> float:
    total: Any = one[0] - one[0]
    for row in range(len(one)):
        total += one[row] * other[row]
    return float(total)


@summing_kernel
def add_dots(column: Array, columns: Array, chosen: Array, totals: Array) -> None:
    """Four at a time, since one sum alone would wait on its own additions."""
    count, last = len(chosen), len(chosen) - 1
    for first in range(0, count, 4):
        a, b = columns[chosen[first]], columns[chosen[min(first + 1, last)]]
        c, d = columns[chosen[min(first + 2, last)]], columns[chosen[min(first + 3, last)]]
        with_a = with_b = with_c = with_d = column[0] - column[0]
        for row in range(len(column)):
            with_a += column[row] * a[row]
            with_b += column[row] * b[row]
            with_c += column[row] * c[row]
            with_d += column[row] * d[row]
        sums = with_a, with_b, with_c, with_d
        for place in range(min(4, count - first)):
            totals[first + place] += sums[place]


@kernel
def clear(equations: Equations, size: int) -> None:
    equations.size = size
    for row in range(size):
        equations.gradient[row] = 0.0
        for column in range(row + 1):
            equations.products[row, column] = 0.0


@kernel
def add_rows(equations: Equations, jacobian: Array, residuals: Array) -> None:
    """`jacobian` is by parameter, then by row."""
    add_dots(residuals, jacobian, equations.numbers[: equations.size], equations.gradient)
    for row in range(equations.size):
        add_dots(jacobian[row], jacobian, equations.numbers[: row + 1], equations.products[row])


@summing_kernel
def factorise(equations: Equations, damping: float, ridge: float) -> bool:
    """Cholesky's method, with the diagonal scaled by 1 + damping and raised by `ridge`."""
    factor = equations.factor
    for row in range(equations.size):
        for column in range(row + 1):
            value = equations.products[row, column]
            if column == row:
                value += damping * value + ridge
            for inner in range(column):
                value -= factor[row, inner] * factor[column, inner]
            if column < row:
                factor[row, column] = value / factor[column, column]
            elif 0.0 < value < np.inf:
                factor[row, row] = math.sqrt(value)
            else:
                return False
    return True


@summing_kernel
def forward_substitute(equations: Equations, values: Array) -> float:
    """In place. The result is the old values' quadratic form under the inverse matrix."""
    total = 0.0
    for row in range(equations.size):
        value = values[row]
        for column in range(row):
            value -= equations.factor[row, column] * values[column]
        values[row] = value / equations.factor[row, row]
        total += values[row] ** 2
    return total


@kernel
def solve(equations: Equations) -> float:
    """Fill in the step, and return the fall in squared error that it promises."""
    step, factor = equations.step, equations.factor
    for row in range(equations.size):
        step[row] = equations.gradient[row]
    promised = forward_substitute(equations, step)
    for row in range(equations.size - 1, -1, -1):
        step[row] /= factor[row, row]
        for column in range(row):
            step[column] -= factor[row, column] * step[row]
    return promised
