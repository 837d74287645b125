"""The picture of a network: each node stands one step right of its deepest source."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from evorun.neuro.model import Network

POSITIVE, NEGATIVE = "#0072b2", "#d55e00"
MAX_DRAWN_CONNECTIONS = 600
MAX_NAMED_INPUTS = 40
GOLDEN = 0.618


def _places(network: Network, inputs: int, outputs: int) -> np.ndarray:
    depths = [0] * inputs
    for neuron in network.nodes:
        depths.append(1 + max((depths[source] for source, _ in neuron.weights), default=0))
    depths[-outputs:] = [1 + max(depths[:-outputs])] * outputs
    places = np.zeros((len(depths), 2))
    for depth in set(depths):
        alike = np.flatnonzero(np.array(depths) == depth)
        # A chain of single nodes in one line would hide the connections that skip them.
        shift = 0.5 if depth in (0, depths[-1]) else 0.1 + 0.8 * (depth * GOLDEN % 1)
        places[alike] = np.c_[[depth] * len(alike), -(np.arange(len(alike)) + shift) / len(alike)]
    return places


def draw_network(network: Network, inputs: list[str], outputs: list[str], among: int = 1) -> Figure:
    places = _places(network, len(inputs), len(outputs))
    links = [
        (abs(w), w, s, len(inputs) + n)
        for n, neuron in enumerate(network.nodes)
        for s, w in neuron.weights
    ]
    figure = Figure(figsize=(7, min(8, max(3.2, 1.5 + 0.22 * len(inputs)))), layout="constrained")
    axes = figure.subplots()
    usual = float(np.quantile([size for size, *_ in links] or [1], 0.9))
    for size, weight, source, reader in sorted(links)[-MAX_DRAWN_CONNECTIONS:]:
        bend = f"arc3,rad={0.5 * (places[source, 0] == places[reader, 0])}"
        style: Any = {
            "color": POSITIVE if weight > 0 else NEGATIVE,
            "lw": 0.3 + 1.5 * min(1, size / usual),
        }
        axes.add_patch(
            FancyArrowPatch(
                places[source],
                places[reader],
                arrowstyle="-",
                connectionstyle=bend,
                alpha=0.6,
                **style,
            )
        )
    kinds = ["input"] * len(inputs) + [neuron.activation for neuron in network.nodes]
    for kind, marker in zip(dict.fromkeys(kinds), "soD^vP*", strict=False):
        alike = places[np.array(kinds) == kind].T
        axes.plot(*alike, marker, color="white", markeredgecolor="0.2", ms=8, label=kind, zorder=3)
    named = [(n, at, -8, "right") for n, at in zip(inputs, places, strict=False)] * (
        len(inputs) <= MAX_NAMED_INPUTS
    )
    for name, at, offset, side in [
        *named,
        *((n, at, 8, "left") for n, at in zip(outputs, places[-len(outputs) :], strict=True)),
    ]:
        axes.annotate(
            name[:24], at, (offset, 0), textcoords="offset points", ha=side, va="center", size=8
        )
    signs = [
        Line2D([], [], color=c, label=f"{n} weight")
        for c, n in ((POSITIVE, "positive"), (NEGATIVE, "negative"))
    ]
    figure.legend(
        handles=[*axes.get_legend_handles_labels()[0], *signs], loc="outside lower center", ncols=5
    )
    title = f"{len(network.nodes) - len(outputs)} hidden nodes, {len(links)} connections"
    axes.set(title=title + f" (the first of {among} networks)" * (among > 1), ylim=(-1.03, 0.03))
    axes.set_axis_off()
    return figure
