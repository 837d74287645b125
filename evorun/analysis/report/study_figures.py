"""Figures that set methods side by side."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from evorun.analysis.report.style import WIDTH, Scale, clipped, count_axis, panels
from evorun.analysis.runtimes import ConvergenceCurve, Runtimes, ecdf
from evorun.analysis.study import Cell, Numbers

Styles = dict[str, dict[str, Any]]
ECDF_POINTS = 200
WHISKER_REACH = 1.5


def _scale_for(fitness: dict[Cell, Numbers]) -> Scale:
    values = np.concatenate([np.zeros(0), *(each.ravel() for each in fitness.values())])
    return Scale(values, minimized=all(cell.sign > 0 for cell in fitness))


def convergence(
    curves: dict[str, dict[Cell, ConvergenceCurve]], styles: Styles, unit: str
) -> Figure:
    """A panel for each problem."""
    figure, every = panels(list(curves), styles, unit, "best fitness so far")
    for axes, by_cell in zip(every, curves.values(), strict=True):
        fitness = {cell: cell.sign * curve.quartiles for cell, curve in by_cell.items()}
        scale = _scale_for(fitness)
        for cell, curve in by_cell.items():
            (low, median, high), style = scale(fitness[cell]), styles[cell.method]
            axes.fill_between(curve.moments, low, high, color=style["color"], alpha=0.15, lw=0)
            axes.plot(curve.moments, median, linewidth=1.2, **style)
        scale.label(axes.yaxis)
        if unit == "seconds":
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            count_axis(axes, 3 if len(every) > 2 else 6)
    return figure


def box_plots(problems: dict[str, list[Cell]], styles: Styles) -> Figure:
    """Drawn as a few collections: matplotlib's own make seven slow artists of each box."""
    figure, every = panels(list(problems), styles, "methods, in the legend's order", "best fitness")
    places = {method: at for at, method in enumerate(styles)}
    for axes, cells in zip(every, problems.values(), strict=True):
        fitness = {cell: cell.sign * cell.costs[np.isfinite(cell.costs)] for cell in cells}
        scale = _scale_for(fitness)
        boxes, strokes, colours, outliers = [], [], [], [np.zeros((0, 2))]
        for cell in filter(lambda cell: len(fitness[cell]), cells):
            x, values = float(places[cell.method]), scale(fitness[cell])
            low, median, high = scale(np.quantile(fitness[cell], [0.25, 0.5, 0.75]))
            reach = WHISKER_REACH * (high - low)
            near = (low - reach <= values) & (values <= high + reach)
            foot, head = values[near].min(initial=low), values[near].max(initial=high)
            boxes.append([(x - 0.3, low), (x + 0.3, low), (x + 0.3, high), (x - 0.3, high)])
            strokes += [[(x, foot), (x, low)], [(x, high), (x, head)]]
            strokes.append([(x - 0.3, median), (x + 0.3, median)])
            colours.append(styles[cell.method]["color"])
            outliers.append(np.column_stack([np.full((~near).sum(), x), values[~near]]))
        axes.add_collection(PolyCollection(boxes, color=colours, alpha=0.4))
        axes.add_collection(LineCollection(strokes, colors=list(np.repeat(colours, 3))))
        axes.plot(*np.concatenate(outliers).T, ".", color="0.3", markersize=3)
        axes.autoscale_view()
        axes.set(xlim=(-0.6, len(styles) - 0.4), xticks=[])
        scale.label(axes.yaxis)
    return figure


def target_ecdf(by_method: dict[str, list[Runtimes]], styles: Styles, title: str) -> Figure:
    figure, (axes,) = panels([title], styles, "evaluations", "share of targets reached")
    spent = max(each.by_evaluations.moments[-1] for own in by_method.values() for each in own)
    evaluations = np.geomspace(1, max(spent, 2), ECDF_POINTS)
    for method, runtimes in by_method.items():
        axes.plot(
            evaluations, ecdf(runtimes, evaluations), drawstyle="steps-post", **styles[method]
        )
    axes.set(xscale="log", ylim=(-0.01, 1.01))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)
    return figure


def rank_diagram(
    names: list[str], ranks: Numbers, alike: list[tuple[int, int]], difference: float
) -> Figure:
    """Demšar's critical-difference diagram. The methods come best first."""
    count, half = len(names), (len(names) + 1) // 2
    first_row = 0.7 + 0.45 * len(alike)
    figure = Figure(figsize=(WIDTH, 0.9 + 0.24 * (first_row + half)))
    margin = min(0.36, 0.09 + 0.009 * max(len(clipped(name, 32)) for name in names))
    axes = figure.add_axes((margin, 0, 1 - 2 * margin, 1))
    axes.set(xlim=(1, count), ylim=(first_row + half, -2.9))
    axes.set_axis_off()
    line: Any = {"color": "0.15", "clip_on": False, "linewidth": 0.9}
    axes.plot([1, count], [0, 0], **line)
    for rank in range(1, count + 1):
        axes.plot([rank, rank], [0, -0.3], **line)
        axes.text(rank, -0.45, str(rank), ha="center", fontsize=8)
    axes.plot([1, min(1 + difference, count)], [-1.7, -1.7], marker="|", **line)
    axes.text(1, -2.05, f"Nemenyi's critical difference: {difference:.2f}", fontsize=8)
    for place, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        left = place < half
        row, edge = first_row + (place if left else count - 1 - place), 1 if left else count
        axes.plot([rank, rank, edge], [0, row, row], **line)
        name, figure_text = clipped(name, 32), f"({rank:.2f})"
        axes.annotate(
            f"{name} {figure_text}" if left else f"{figure_text} {name}",
            (edge, row),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            fontsize=8,
            annotation_clip=False,
        )
    for row, (start, end) in enumerate(alike, start=1):
        reach = [ranks[start] - 0.01 * count, ranks[end] + 0.01 * count]
        axes.plot(reach, [0.45 * row] * 2, **line | {"linewidth": 3.5, "color": "#0072b2"})
    return figure
