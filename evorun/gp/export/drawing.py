"""The picture of a program: a tree, or a graph where it shares nodes."""

from collections import Counter

from matplotlib.figure import Figure

from evorun.gp import primitives as op
from evorun.gp.code import Node
from evorun.learning.columns import ModelColumns

MAX_DRAWN_NODES = 250
MAX_LABEL = 14
SIGNS = {op.ADD: "+", op.SUB: "\u2212", op.MUL: "\u00d7", op.DIV: "\u00f7", op.SQUARE: "( )\u00b2"}
COLOURS = {op.CONSTANT: "#fdf0d5", op.VARIABLE: "#d8f0e3", op.OUTPUT: "#f7d9d9"}


def _labels(nodes: list[Node], columns: ModelColumns) -> list[str]:
    outputs = iter(columns.classes if columns.classes and columns.outputs > 1 else [columns.target])
    labels = []
    for operation, _, value in nodes:
        if operation > op.OUTPUT:
            labels.append(SIGNS.get(operation, op.PRIMITIVES[operation].name))
        elif operation == op.CONSTANT:
            labels.append(f"{value:.4g}")
        else:
            labels.append(next(outputs) if operation == op.OUTPUT else columns.names[int(value)])
    return [text if len(text) <= MAX_LABEL else f"{text[: MAX_LABEL - 1]}\u2026" for text in labels]


def _rows(nodes: list[Node]) -> dict[int, float]:
    """Leaves take a row each, in reading order, and a function stands amid its new operands."""
    rows: dict[int, float] = {}
    leaves = 0
    pending = [(at, False) for at, node in enumerate(nodes) if node.operation == op.OUTPUT][::-1]
    first_seen: dict[int, list[int]] = {}
    while pending:
        place, expanded = pending.pop()
        if place in rows:
            continue
        if not expanded:
            first_seen[place] = [each for each in nodes[place].operands if each not in rows]
            pending += [(place, True), *((each, False) for each in first_seen[place][::-1])]
        elif below := first_seen[place]:
            rows[place] = (rows[below[0]] + rows[below[-1]]) / 2
        else:
            rows[place], leaves = leaves, leaves + 1
    return rows


def draw_program(nodes: list[Node], columns: ModelColumns) -> dict[str, Figure]:
    if len(nodes) > MAX_DRAWN_NODES:
        return {}
    depths = [0] * len(nodes)
    for place in reversed(range(len(nodes))):
        for each in nodes[place].operands:
            depths[each] = max(depths[each], depths[place] + 1)
    rows = _rows(nodes)
    size = max(4.0, 0.75 * max(depths) + 1.5), max(1.5, 0.3 * max(rows.values()) + 0.8)
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    for place, (node, label) in enumerate(zip(nodes, _labels(nodes, columns), strict=True)):
        for each in node.operands:
            line = (depths[place], depths[each]), (rows[place], rows[each])
            axes.plot(*line, color="0.5", linewidth=0.8)
        box = {"boxstyle": "round", "fc": COLOURS.get(node.operation, "#dbe9f6"), "ec": "0.5"}
        axes.text(depths[place], rows[place], label, ha="center", va="center", size=8, bbox=box)
    axes.set(xlim=(-0.7, max(depths) + 0.7), ylim=(max(rows.values()) + 0.6, -0.6))
    axes.set_axis_off()
    uses = Counter(each for node in nodes for each in node.operands)
    return {"graph" if max(uses.values()) > 1 else "tree": figure}
