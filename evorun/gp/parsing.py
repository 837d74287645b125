"""Formulas as text, in Python's syntax. The text is parsed, and never run."""

import ast
import math
import warnings
from collections.abc import Mapping, Sequence

from evorun.errors import suggest
from evorun.gp import primitives as op
from evorun.gp.code import MAX_NODES, Node

MAX_LETTERS = 2_000_000
MAX_DEPTH = 400
CONSTANTS = {"pi": math.pi, "E": math.e, "e": math.e, "oo": math.inf, "nan": math.nan}
FUNCTIONS = op.OPERATIONS | {"ln": op.LOG, "arcsin": op.ASIN, "arctan": op.ATAN}
_OPERATORS = {
    ast.Add: op.ADD,
    ast.Sub: op.SUB,
    ast.Mult: op.MUL,
    ast.Div: op.DIV,
    ast.Pow: op.POW,
    ast.Lt: op.LT,
    ast.Gt: op.GT,
    ast.BitAnd: op.AND,
    ast.BitOr: op.OR,
}
Definitions = Mapping[str, Sequence[Node]]


def _syntax(text: str) -> list[ast.stmt]:
    if len(text) > MAX_LETTERS:
        raise ValueError(f"it is past the limit of {MAX_LETTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip().replace("\u2212", "-")).body
    except SyntaxError as error:
        raise ValueError(f"{error.msg}, at character {error.offset}") from error
    except (RecursionError, MemoryError) as error:
        raise ValueError(f"it is nested past the limit of {MAX_DEPTH} levels") from error


def names_in(text: str) -> list[str]:
    """Those that must be variables, in the order in which they appear."""
    found = [node for statement in _syntax(text) for node in ast.walk(statement)]
    called = {id(node.func) for node in found if isinstance(node, ast.Call)}
    names = [node for node in found if isinstance(node, ast.Name) and id(node) not in called]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    names.sort(key=lambda name: (name.lineno, name.col_offset))
    return [n for n in dict.fromkeys(name.id for name in names) if n not in {*CONSTANTS, *assigned}]


def arity_of(definition: Sequence[Node]) -> int:
    return 1 + int(max((n.value for n in definition if n.operation == op.ARGUMENT), default=0))


class _Reader:
    def __init__(self, names: Sequence[str], definitions: Definitions, leaf: int) -> None:
        self.nodes: list[Node] = []
        self.assigned: dict[str, int] = {}
        self._numbers = {name: number for number, name in enumerate(names)}
        self._definitions, self._leaf = definitions, leaf

    def add(self, operation: int, *operands: int, value: float = 0) -> int:
        if len(self.nodes) >= MAX_NODES:
            raise ValueError(f"it is past the limit of {MAX_NODES:,} nodes")
        self.nodes.append(Node(operation, operands, value))
        return len(self.nodes) - 1

    def _variable(self, name: str) -> int:
        if name not in self._numbers:
            raise ValueError(f"'{name}' is no variable. {suggest(name, self._numbers)}"[:-1])
        return self.add(self._leaf, value=self._numbers[name])

    def _call(self, name: str, operands: list[int]) -> int:
        defined, operation = self._definitions.get(name), FUNCTIONS.get(name.lower(), 0)
        if not (defined or operation):
            known = [*op.OPERATIONS, *self._definitions]
            raise ValueError(f"'{name}' is no function. {suggest(name, known)}"[:-1])
        if len(operands) != (arity := arity_of(defined) if defined else op.ARITY[operation]):
            raise ValueError(f"{name} takes {arity} argument{'s' * int(arity > 1)}")
        if not defined:
            return self.add(operation, *operands)
        places: list[int] = []
        for node in defined[:-1]:
            if node.operation == op.ARGUMENT:
                places.append(operands[int(node.value)])
            else:
                inner = (places[each] for each in node.operands)
                places.append(self.add(node.operation, *inner, value=node.value))
        return places[defined[-1].operands[0]]

    def read(self, node: ast.expr, depth: int = 0) -> int:
        if (depth := depth + 1) > MAX_DEPTH:
            raise ValueError(f"it is nested past the limit of {MAX_DEPTH} levels")
        match node:
            case ast.Constant(int(number) | float(number)):
                return self.add(op.CONSTANT, value=float(str(number + 0)))
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                return self.add(op.CONSTANT, value=-float(str(number + 0)))
            case ast.UnaryOp(ast.USub(), inner):
                return self.add(op.MUL, self.add(op.CONSTANT, value=-1), self.read(inner, depth))
            case ast.UnaryOp(ast.UAdd(), inner):
                return self.read(inner, depth)
            case ast.Name(name) if name in self.assigned:
                return self.assigned[name]
            case ast.Name(name) if name in CONSTANTS and name not in self._numbers:
                return self.add(op.CONSTANT, value=CONSTANTS[name])
            case ast.Name(name) | ast.Call(ast.Name("Symbol"), [ast.Constant(str(name))], []):
                return self._variable(name)
            case ast.BinOp(base, ast.Pow(), ast.Constant(int(2))):
                return self.add(op.SQUARE, self.read(base, depth))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if (
                type(sign) in _OPERATORS
            ):
                operands = self.read(left, depth), self.read(right, depth)
                return self.add(_OPERATORS[type(sign)], *operands)
            case ast.BinOp(op=ast.BitXor()):
                raise ValueError("write a power as x**2, not x^2")
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, [self.read(each, depth) for each in arguments])
        raise ValueError(f"what stands at character {node.col_offset + 1} is not arithmetic")


def parse(
    text: str, names: Sequence[str], definitions: Definitions | None = None, leaf: int = op.VARIABLE
) -> list[Node]:
    """Any assignments, and then an expression or a tuple of them. ValueError if it is not."""
    reader = _Reader(names, definitions or {}, leaf)
    *assignments, last = _syntax(text) or [ast.Pass()]
    for statement in assignments:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                reader.assigned[name] = reader.read(value)
            case _:
                raise ValueError("only its last line can be an expression")
    if not isinstance(last, ast.Expr):
        raise ValueError("it must be an expression, with no 'y ='")
    outputs = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
    for place in [reader.read(output) for output in outputs]:
        reader.add(op.OUTPUT, place)
    return reader.nodes
