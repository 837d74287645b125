"""The operations of a program. None is protected: each is what IEEE arithmetic makes of it.

A truth value is 1 or 0, and any positive number counts as true.
"""

from typing import NamedTuple

import numpy as np

NUMBER, TRUTH = 0, 1
(
    CONSTANT, VARIABLE, ARGUMENT, OUTPUT,
    ADD, SUB, MUL, DIV, SQUARE, SQRT, POW, EXP, LOG, SIN, COS, TANH, ASIN, ATAN, ABS, MIN, MAX,
    LT, GT, IF, AND, OR, NOT, NAND, NOR, XOR,
) = range(30)  # fmt: skip


class Primitive(NamedTuple):
    """A built-in function: its signature, and how it is exported."""

    name: str
    takes: tuple[int, ...]
    returns: int
    # How SymPy and NumPy write it. The four infix operators need no more than their sign.
    sympy: str
    numpy: str


def _function(name: str, sympy: str = "", numpy: str = "", arity: int = 1) -> Primitive:
    call = f"({', '.join(['{}'] * arity)})"
    return Primitive(
        name, (NUMBER,) * arity, NUMBER, (sympy or name) + call, f"np.{numpy or name}{call}"
    )


def _infix(name: str, sign: str, returns: int = NUMBER) -> Primitive:
    return Primitive(name, (NUMBER, NUMBER), returns, sign, sign)


def _gate(name: str, numpy: str) -> Primitive:
    return Primitive(name, (TRUTH, TRUTH), TRUTH, f"{name.capitalize()}({{}}, {{}})", numpy)


PRIMITIVES = {
    ADD: _infix("add", "{} + {}"),
    SUB: _infix("sub", "{} - {}"),
    MUL: _infix("mul", "{}*{}"),
    DIV: _infix("div", "{}/{}"),
    SQUARE: Primitive("square", (NUMBER,), NUMBER, "{}**2", "{}**2"),
    SQRT: _function("sqrt"),
    POW: _infix("pow", "{}**{}"),
    EXP: _function("exp"),
    LOG: _function("log"),
    SIN: _function("sin"),
    COS: _function("cos"),
    TANH: _function("tanh"),
    ASIN: _function("asin", numpy="arcsin"),
    ATAN: _function("atan", numpy="arctan"),
    ABS: _function("abs", "Abs"),
    MIN: _function("min", "Min", "minimum", 2),
    MAX: _function("max", "Max", "maximum", 2),
    LT: Primitive("lt", (NUMBER, NUMBER), TRUTH, "Lt({}, {})", "np.less({}, {})"),
    GT: Primitive("gt", (NUMBER, NUMBER), TRUTH, "Gt({}, {})", "np.greater({}, {})"),
    IF: Primitive(
        "if",
        (TRUTH, NUMBER, NUMBER),
        NUMBER,
        "Piecewise(({1}, {0}), ({2}, True))",
        "np.where({}, {}, {})",
    ),
    AND: _gate("and", "({} & {})"),
    OR: _gate("or", "({} | {})"),
    NOT: Primitive("not", (TRUTH,), TRUTH, "Not({})", "(~{})"),
    NAND: _gate("nand", "(~({} & {}))"),
    NOR: _gate("nor", "(~({} | {}))"),
    XOR: _gate("xor", "({} ^ {})"),
}
OPERATIONS = {primitive.name: operation for operation, primitive in PRIMITIVES.items()}
ARITY = np.array([0, 0, 0, 1, *(len(primitive.takes) for primitive in PRIMITIVES.values())])
# These work on 64 cases at once. They are the last of the operations.
FIRST_LOGICAL = IF
