"""The report's section on swept parameters."""

import numpy as np
from matplotlib.figure import Figure

from evorun.analysis.effects import FITNESS, Effect, parameter_effects
from evorun.analysis.report.page import Page
from evorun.analysis.report.style import MAX_LINES, WIDTH, Scale, clipped, line_styles, panels
from evorun.analysis.study import Study
from evorun.analysis.tables import Entry, Table

MAX_FIGURES = 8
MAX_PANELS = 12
MAX_TICKS = 8
MAX_WRITTEN_SQUARES = 120
POOLED = "Other swept settings are pooled."


def _ticks(levels: list[str]) -> tuple[range, list[str]]:
    step = -(-len(levels) // MAX_TICKS)
    return range(0, len(levels), step), [clipped(level, 14) for level in levels[::step]]


def _lines(effects: list[Effect]) -> Figure:
    """One parameter, with a panel for each scope."""
    algorithms = list(dict.fromkeys(name for effect in effects for name in effect.quartiles))
    styles = line_styles(algorithms[:MAX_LINES])
    titles = [effect.scope or "all problems" for effect in effects]
    figure, every = panels(titles, styles, effects[0].keys[0], effects[0].measure)
    for axes, effect in zip(every, effects, strict=True):
        levels = effect.levels(0)
        values = {
            name: np.array([points.get((level,), np.full(3, np.nan)) for level in levels]).T
            for name, points in effect.quartiles.items()
            if name in styles
        }
        drawn = np.array(list(values.values()))
        scale = Scale(drawn if effect.measure == FITNESS else np.zeros(0))
        for at, (name, quartiles) in enumerate(values.items()):
            low, median, high = scale(quartiles)
            x = np.arange(len(levels)) + 0.04 * (at - (len(values) - 1) / 2)
            axes.vlines(x, low, high, color=styles[name]["color"], linewidth=2.5, alpha=0.5)
            axes.plot(x, median, marker="o", markersize=3.5, linewidth=1, **styles[name])
        axes.set_xticks(*_ticks(levels))
        scale.label(axes.yaxis)
    return figure


def _heat_map(effect: Effect, algorithm: str, maximize: bool) -> Figure:
    points, (across, up) = effect.quartiles[algorithm], map(effect.levels, (0, 1))
    medians = np.array([[points.get((x, y), [np.nan] * 3)[1] for x in across] for y in up])
    scale = Scale(medians if effect.measure == FITNESS else np.zeros(0))
    figure = Figure(figsize=(WIDTH, min(6.0, 1.6 + 0.5 * len(up))), layout="constrained")
    axes = figure.subplots()
    mesh = axes.pcolormesh(
        range(len(across)),
        range(len(up)),
        scale(medians),
        cmap="viridis" if maximize else "viridis_r",
    )
    bar = figure.colorbar(mesh, label=effect.measure.partition(" among")[0])
    scale.label(bar.ax.yaxis)
    for (y, x), median in np.ndenumerate(medians) if medians.size <= MAX_WRITTEN_SQUARES else ():
        if np.isfinite(median):
            ink = "white" if mesh.to_rgba(scale(np.array([median])))[0][1] < 0.6 else "black"
            text = str(Entry(float(median), digits=3))
            axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=8)
    axes.set_xticks(*_ticks(across))
    axes.set_yticks(*_ticks(up))
    title = clipped(f"{algorithm} on {effect.scope or 'all problems'}", 80)
    axes.set(xlabel=effect.keys[0], ylabel=effect.keys[1], title=title)
    return figure


def _table(effects: list[Effect]) -> Table:
    rows = [
        [
            *(algorithm, effect.scope or "all problems"),
            " ".join(f"{key}={value}" for key, value in zip(effect.keys, point, strict=True)),
            *(effect.measure.partition(" among")[0], *quartiles.tolist()),
        ]
        for effect in effects
        for algorithm, points in effect.quartiles.items()
        for point, quartiles in points.items()
    ]
    spread = ["lower quartile", "median", "upper quartile"]
    return Table(["algorithm", "problem", "setting", "measure", *spread], rows)


def describe_effects(page: Page, study: Study) -> None:
    if not (effects := parameter_effects(study)):
        return
    page.add("heading", "Parameters")
    singles: dict[str, list[Effect]] = {}
    for effect in filter(lambda effect: len(effect.keys) == 1, effects):
        singles.setdefault(effect.keys[0], []).append(effect)
    for number, (key, own) in enumerate(list(singles.items())[:MAX_FIGURES], start=1):
        caption = f"The effect of {key}: median and quartiles of the runs. {POOLED}"
        page.figure(f"effect-{number}", _lines(own[:MAX_PANELS]), caption)
    maximized = {c.setup.settings["problem"] for c in study.cells if c.sign < 0}
    pairs = [(effect, name) for effect in effects if effect.keys[1:] for name in effect.quartiles]
    for number, (effect, algorithm) in enumerate(pairs[:MAX_FIGURES], start=1):
        figure = _heat_map(effect, algorithm, effect.scope.partition(" ")[0] in maximized)
        caption = f"Median {effect.measure} by {' and '.join(effect.keys)}; yellow is best."
        page.figure(f"heat-map-{number}", figure, f"{caption} {POOLED}")
    page.table("effects", _table(effects), "Every effect, drawn or not.")
