"""The weighted grammar from which probabilistic GP derives its trees."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evorun.compiled import Array, Struct
from evorun.errors import InputError
from evorun.gp import primitives as op
from evorun.gp.code import Node, constant_word
from evorun.gp.export.printing import expanded_size
from evorun.gp.genomes.tree_grammar import IMPOSSIBLE
from evorun.gp.genomes.trees import Trees
from evorun.gp.parsing import parse
from evorun.gp.vocabulary import CONSTANT

# What an item of a production is.
GENE, NEW_CONSTANT, HOLE = range(3)
MAX_ITEMS = 100


class Item(NamedTuple):
    """One place in a production's body: a gene, a new constant or a nonterminal."""

    sort: int
    # The gene, or the hole's nonterminal.
    value: int
    depth: int


class Production(NamedTuple):
    """A weighted rule of the grammar, with its body in prefix order."""

    head: int
    weight: float
    items: list[Item]


class Productions(Struct):
    """The whole grammar as arrays, for compiled code."""

    # By production. Those of nonterminal n are from starts[n] up to starts[n + 1].
    starts: Array
    weights: Array
    items: Array
    lengths: Array
    least_sizes: Array
    least_depths: Array
    # By nonterminal: the size of its smallest tree.
    smallest: Array
    # By branch.
    roots: Array


def _of_symbols(trees: Trees) -> list[Production]:
    """A nonterminal for each type. Functions and leaves are as likely as each other."""
    grammar, productions = trees.grammar, []
    for number in trees.branches[-1].symbols:
        _, takes, kind, *_ = trees.symbols[number]
        items = [Item(NEW_CONSTANT if number == CONSTANT else GENE, int(number), 0)]
        weight = 1 / grammar.pool_sizes[-1, kind, int(bool(takes))]
        productions.append(
            Production(kind, weight, items + [Item(HOLE, each, 1) for each in takes])
        )
    return productions


def _items(
    trees: Trees, nodes: list[Node], leaves: list[Item], place: int, depth: int
) -> Iterator[Item]:
    operation, operands, value = nodes[place]
    if operation == op.CONSTANT:
        yield Item(GENE, constant_word(float(value)), depth)
    elif operation == op.VARIABLE:
        yield leaves[int(value)]._replace(depth=depth)
    elif numbers := [n for n, s in enumerate(trees.symbols) if s.takes and s.word == operation]:
        yield Item(GENE, numbers[0], depth)
    else:
        raise ValueError(f"{op.PRIMITIVES[operation].name} is not in problem.functions")
    for each in operands:
        yield from _items(trees, nodes, leaves, each, depth + 1)


def _of_lines(trees: Trees, lines: Sequence[str]) -> list[Production]:
    """Each is NAME -> EXPRESSION, with an optional weight after a colon."""
    heads = list(dict.fromkeys(line.partition("->")[0].strip() for line in lines))
    leaves = {
        symbol.name: Item(GENE, number, 0)
        for number, symbol in enumerate(trees.symbols)
        if symbol.word % 128 == op.VARIABLE
    }
    if CONSTANT in trees.branches[-1].symbols:
        leaves["constant"] = Item(NEW_CONSTANT, CONSTANT, 0)
    leaves |= {name: Item(HOLE, number, 0) for number, name in enumerate(heads)}
    productions = []
    for line in lines:
        head, arrow, rest = (part.strip() for part in line.partition("->"))
        body, _, weight = rest.rpartition(":") if ":" in rest else (rest, "", "1")
        try:
            if not (arrow and head.isidentifier() and 0 < float(weight) < math.inf):
                raise ValueError("write NAME -> EXPRESSION, and then ': WEIGHT' if you wish")
            nodes = parse(body, list(leaves))
            if expanded_size(nodes) > MAX_ITEMS or nodes[-2].operation == op.OUTPUT:
                raise ValueError(f"it must be one expression of at most {MAX_ITEMS} nodes")
            if "constant" not in leaves and any(node.operation == op.CONSTANT for node in nodes):
                raise ValueError("a circuit has no constants")
            items = list(_items(trees, nodes, list(leaves.values()), nodes[-1].operands[0], 0))
        except ValueError as error:
            raise InputError(f"algorithm.grammar: '{line[:200]}': {error}.") from error
        productions.append(Production(heads.index(head), float(weight), items))
    return productions


def productions_of(trees: Trees, lines: Sequence[str] | None) -> Productions:
    listed = sorted(_of_lines(trees, lines) if lines else _of_symbols(trees), key=lambda p: p.head)
    heads = np.array([production.head for production in listed])
    smallest, shallowest = np.full((2, max(2, heads.max() + 1)), IMPOSSIBLE)
    sizes, depths = np.zeros((2, len(listed)), np.int64)
    for _ in range(len(smallest) + 1):
        for at, (head, _, items) in enumerate(listed):
            sizes[at] = sum(smallest[i.value] if i.sort == HOLE else 1 for i in items)
            depths[at] = max(
                i.depth + (shallowest[i.value] if i.sort == HOLE else 0) for i in items
            )
            smallest[head], shallowest[head] = (
                min(smallest[head], sizes[at]),
                min(shallowest[head], depths[at]),
            )
    roots = np.array([0 if lines else branch.kind for branch in trees.branches])
    if (
        smallest[roots].max() > trees.settings.max_size
        or shallowest[roots].max() > trees.settings.max_depth
    ):
        raise InputError("algorithm.grammar derives no tree within max_size and max_depth.")
    table = np.zeros(
        (len(listed), max(len(each.items) for each in listed), len(Item._fields)), np.int64
    )
    for row, production in zip(table, listed, strict=True):
        row[: len(production.items)] = production.items
    weights = np.array([production.weight for production in listed])
    return Productions(
        starts=np.searchsorted(heads, np.arange(len(smallest) + 1)),
        weights=weights / np.bincount(heads, weights)[heads],
        items=table,
        lengths=np.array([len(production.items) for production in listed]),
        least_sizes=sizes,
        least_depths=depths,
        smallest=smallest,
        roots=roots,
    )
