"""A shorter formula with the same values, found by SymPy and checked on the data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy.printing.str import StrPrinter

from evorun.compiled import Array
from evorun.gp import primitives as op
from evorun.gp.code import Node, nodes_of, program_of
from evorun.gp.constants import SIMPLE
from evorun.gp.evaluation.operations import compute_bits
from evorun.gp.evaluation.scoring import outputs_of
from evorun.gp.export.printing import (
    call_name,
    expanded_size,
    formula_text,
    is_logical,
    name_text,
    statements,
)
from evorun.gp.parsing import parse

LARGEST_FOR_SYMPY = 400
MOST_INPUTS_FOR_TABLES = 12
AGREEMENT = 1e-12
_ARITHMETIC = {
    op.ADD: sympy.Add,
    op.SUB: lambda a, b: a - b,
    op.MUL: sympy.Mul,
    op.DIV: lambda a, b: a / b,
    op.SQUARE: lambda a: a**2,
    op.POW: sympy.Pow,
    op.ABS: sympy.Abs,
    **{
        operation: getattr(sympy, op.PRIMITIVES[operation].name)
        for operation in (op.SQRT, op.EXP, op.LOG, op.SIN, op.COS, op.TANH, op.ASIN, op.ATAN)
    },
}
_IN_LATEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"} | {
    c: f"\\{c}" for c in "{}$&#_%"
}


@dataclass(frozen=True)
class Formula:
    """A simplified program: as nodes, as text for SymPy, and as LaTeX."""

    nodes: list[Node]
    text: str
    latex: str


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Any) -> str:  # noqa: N802
        return name_text(symbol.name, "sympy")

    def _print_Float(self, number: Any) -> str:  # noqa: N802
        return repr(float(number))


def _number(value: float) -> Any:
    if not math.isfinite(value):
        raise ValueError("SymPy has its own rules for infinity")
    if near := [simple for simple in SIMPLE if math.isclose(abs(value), simple, rel_tol=1e-14)]:
        fraction, power = SIMPLE[near[0]]
        return (1 if value > 0 else -1) * sympy.Rational(fraction) * sympy.pi**power
    return sympy.Integer(int(value)) if value % 1 == 0 and abs(value) < 1e4 else sympy.Float(value)


def _value_of(operation: int, operands: Sequence[float]) -> float:
    nodes = [Node(op.CONSTANT, value=value) for value in operands]
    nodes += [Node(operation, tuple(range(len(nodes)))), Node(op.OUTPUT, (len(nodes),))]
    return float(outputs_of(program_of(nodes), np.zeros((1, 1)), 1)[0, 0])


def folded(nodes: Sequence[Node]) -> list[Node]:
    """With operations on constants done, and equal nodes merged."""
    places: dict[Node, int] = {}
    merged: list[Node] = []
    moved: list[int] = []
    for node in nodes:
        node = node._replace(operands=tuple(moved[each] for each in node.operands))
        operands = [merged[each] for each in node.operands]
        if node.operation > op.OUTPUT and all(each.operation == op.CONSTANT for each in operands):
            value = _value_of(node.operation, [each.value for each in operands])
            node = Node(op.CONSTANT, value=value)
        if node not in places or node.operation == op.OUTPUT:
            places[node] = len(merged)
            merged.append(node)
        moved.append(places[node])
    return nodes_of(program_of(merged))


def _without_duplicates(nodes: list[Node], inputs: int) -> list[Node]:
    """In a circuit, each node gives way to the first that has the same truth table."""
    cases = np.arange(2**inputs)
    bits = np.array([(cases >> bit) & 1 for bit in range(inputs)], bool)
    columns = np.packbits(np.tile(bits, max(1, 64 >> inputs)), axis=1).view(np.int64)
    tables = np.zeros((len(nodes), columns.shape[1]), np.int64)
    firsts: dict[bytes, int] = {}
    merged: list[Node] = []
    for place, node in enumerate(nodes):
        node = node._replace(
            operands=tuple(firsts[tables[each].tobytes()] for each in node.operands)
        )
        if node.operation == op.VARIABLE:
            tables[place] = columns[int(node.value)]
        elif node.operation != op.OUTPUT:
            compute_bits(tables, node.operation, place, *(*node.operands, 0, 0)[:3])
        if node.operation != op.OUTPUT:
            firsts.setdefault(tables[place].tobytes(), place)
        merged.append(node)
    return nodes_of(program_of(merged))


def _expressions(nodes: Sequence[Node], names: Sequence[str]) -> list[Any]:
    """SymPy sees logic only as unknown functions: its own can take exponential time."""
    built: list[Any] = []
    for operation, places, value in nodes:
        operands = [built[each] for each in places]
        if operation == op.CONSTANT:
            built.append(_number(value))
        elif operation == op.VARIABLE:
            built.append(sympy.Symbol(names[int(value)]))
        elif operation == op.OUTPUT:
            built.append(operands[0])
        elif all(each.is_number for each in operands):
            built.append(_number(_value_of(operation, list(map(float, operands)))))
        else:
            unknown = sympy.Function(call_name(op.PRIMITIVES[operation].name))
            built.append(_ARITHMETIC.get(operation, unknown)(*operands))
    return [each for each, node in zip(built, nodes, strict=True) if node.operation == op.OUTPUT]


def _escaped(text: str) -> str:
    return "".join(_IN_LATEX.get(letter, letter) for letter in text)


def _latex(whole: Any) -> str:
    names = {
        symbol: rf"\mbox{{\textit{{{_escaped(symbol.name)}}}}}"
        for symbol in whole.free_symbols
        if not (len(symbol.name) == 1 and symbol.name.isascii() and symbol.name.isalpha())
    }
    return str(sympy.latex(whole, symbol_names=names, mul_symbol=r"\,"))


def _through_sympy(nodes: list[Node], names: Sequence[str], inputs: Array, truths: bool) -> Formula:
    # SymPy's own products of constants can miss a simple one by the last digit.
    outputs = [
        each.xreplace({number: _number(float(number)) for number in each.atoms(sympy.Float)})
        for each in _expressions(nodes, names)
    ]
    whole = outputs[0] if len(outputs) == 1 else sympy.Tuple(*outputs)
    text = _Printer({"order": "old"}).doprint(whole)
    shorter = folded(parse(text, names))
    before, after = (outputs_of(program_of(n), inputs, len(outputs)) for n in (nodes, shorter))
    with np.errstate(all="ignore"):
        scale = np.abs(before[np.isfinite(before)]).mean() if np.isfinite(before).any() else 0
        agrees = np.allclose(after, before, AGREEMENT, AGREEMENT * scale, equal_nan=True)
    if not agrees or ((after > 0) != (before > 0)).any():
        raise ValueError("rounding differs")
    if truths or any(n.operation > op.OUTPUT and n.operation not in _ARITHMETIC for n in shorter):
        text = formula_text(shorter, names, "sympy", truths and is_logical(shorter))
    return Formula(shorter, text, _latex(whole))


def simplified(program: Array, names: Sequence[str], inputs: Array, logical: bool) -> Formula:
    nodes = folded(nodes_of(program))
    truths = logical and is_logical(nodes)
    if truths and len(names) <= MOST_INPUTS_FOR_TABLES:
        nodes = _without_duplicates(nodes, len(names))
    if expanded_size(nodes) <= LARGEST_FOR_SYMPY:
        try:
            return _through_sympy(nodes, names, inputs, truths)
        except (ValueError, TypeError, ArithmeticError, RecursionError):
            pass
    lines = [line for part in statements(nodes, names, "own") for line in part]
    rows = r" \\ ".join(rf"\mbox{{\texttt{{{_escaped(line)}}}}}" for line in lines)
    latex = rf"\begin{{array}}{{l}} {rows} \end{{array}}"
    return Formula(nodes, formula_text(nodes, names, "sympy", truths), latex)
