"""A program as text, node for node."""

import builtins
import keyword
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evorun.gp import primitives as op
from evorun.gp.code import Node
from evorun.gp.parsing import CONSTANTS

# "own" is what `parse` reads back into the same nodes.
Dialect = Literal["own", "sympy", "numpy"]
SUM, PRODUCT, POWER, ATOM = range(4)
_LEVELS = {op.ADD: SUM, op.SUB: SUM, op.MUL: PRODUCT, op.DIV: PRODUCT}
_LEVELS |= {op.SQUARE: POWER, op.POW: POWER}
# Parsers refuse much deeper nesting.
DEEPEST = 60
LONGEST_EXPANSION = 5000


class _Text(NamedTuple):
    letters: str
    level: int = ATOM
    kind: int = op.NUMBER
    depth: int = 0

    def at(self, level: int) -> str:
        return self.letters if self.level >= level else f"({self.letters})"


def name_text(name: str, dialect: Dialect) -> str:
    """A name that the reader would take for something else is quoted."""
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    taken = name in CONSTANTS or name == "Symbol" or bool(re.fullmatch(r"_\d+", name))
    if dialect == "sympy":
        import sympy  # Slow, and most text does not need it.

        taken = taken or name in sympy.__all__ or hasattr(builtins, name)
    return name if plain and not taken else f"Symbol({name!r})"


def _constant(value: float, dialect: Dialect) -> _Text:
    letters = repr(float(value))
    if not math.isfinite(value):
        words = ("np.inf", "np.nan") if dialect == "numpy" else ("oo", "nan")
        letters = letters.replace("inf", words[0]).replace("nan", words[1])
    return _Text(letters, PRODUCT if value < 0 else ATOM)


def _as_kind(text: _Text, kind: int, dialect: Dialect) -> _Text:
    if text.kind == kind or dialect == "own":
        return text
    if kind == op.TRUTH:
        return _applied(op.GT, [text, _Text("0")], dialect)
    return _applied(op.IF, [text, _Text("1.0"), _Text("0.0")], dialect)


def _applied(operation: int, operands: list[_Text], dialect: Dialect) -> _Text:
    name, takes, returns, in_sympy, in_numpy = op.PRIMITIVES[operation]
    level = _LEVELS.get(operation, ATOM)
    if operation == op.IF and operands[1].kind == operands[2].kind == op.TRUTH:
        takes, returns, in_sympy = (op.TRUTH,) * 3, op.TRUTH, "ITE({}, {}, {})"
    template = in_numpy if dialect == "numpy" else in_sympy
    if dialect == "own" and level == ATOM:
        template = f"{call_name(name)}({', '.join(['{}'] * len(takes))})"
    operands = [_as_kind(*pair, dialect) for pair in zip(operands, takes, strict=True)]
    # Brackets keep the order of a sum, since floating-point addition is not associative.
    needed = {ATOM: [SUM] * 3, POWER: [ATOM] * 2}.get(level, [level, level + 1])
    letters = template.format(*map(_Text.at, operands, needed))
    return _Text(letters, level, returns, 1 + max(each.depth for each in operands))


def call_name(name: str) -> str:
    return name.capitalize() if keyword.iskeyword(name) else name


def expanded_size(nodes: Sequence[Node]) -> int:
    """As a tree, in which nothing is shared."""
    sizes: list[int] = []
    for node in nodes:
        sizes.append(1 + sum(sizes[each] for each in node.operands))
    return sum(s - 1 for s, node in zip(sizes, nodes, strict=True) if node.operation == op.OUTPUT)


def is_logical(nodes: Sequence[Node]) -> bool:
    return all(
        n.operation >= op.FIRST_LOGICAL or n.operation in (op.VARIABLE, op.OUTPUT) for n in nodes
    )


def statements(
    nodes: Sequence[Node], names: Sequence[str], dialect: Dialect, truths: bool = False
) -> tuple[list[str], list[str]]:
    """Assignments of the shared or deep nodes, and then the outputs. `truths` types variables."""
    uses = Counter(each for node in nodes for each in node.operands)
    shares = dialect != "sympy" or expanded_size(nodes) > LONGEST_EXPANSION
    texts: list[_Text] = []
    assignments: list[str] = []
    outputs: list[str] = []
    for place, (operation, operands, value) in enumerate(nodes):
        if operation == op.CONSTANT:
            text = _constant(value, dialect)
        elif operation == op.VARIABLE:
            name = f"x[{value}]" if dialect == "numpy" else name_text(names[int(value)], dialect)
            text = _Text(name, kind=op.TRUTH if truths else op.NUMBER)
        elif operation == op.OUTPUT:
            text = texts[operands[0]]
            outputs.append(text.letters)
        else:
            text = _applied(operation, [texts[each] for each in operands], dialect)
            if (shares and uses[place] > 1) or text.depth >= DEEPEST:
                assignments.append(f"_{len(assignments) + 1} = {text.letters}")
                text = _Text(f"_{len(assignments)}", kind=text.kind)
        texts.append(text)
    return assignments, outputs


def formula_text(
    nodes: Sequence[Node], names: Sequence[str], dialect: Dialect, truths: bool = False
) -> str:
    assignments, outputs = statements(nodes, names, dialect, truths)
    last = outputs[0] if len(outputs) == 1 else f"({', '.join(outputs)})"
    return ("; " if dialect == "own" else "\n").join([*assignments, last])
