"""The pictures of a model and its fit, drawn from the files in best/."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from evorun.analysis.models import read_model
from evorun.analysis.report.style import WIDTH, clipped, line_styles
from evorun.gp.problem import FRONT_FILE
from evorun.learning.model import MODEL_FILE, Model
from evorun.learning.model_problem import FIT_FILE

GRID = 300
MAX_NAMED_CLASSES = 12
SPLIT_COLOURS = {"train": "#0072b2", "validation": "#e69f00", "test": "#d55e00"}


def _axes(height: float = 4.2, width: float = WIDTH) -> tuple[Figure, Any]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots()


def _fit(model: Model, fit: Any) -> Figure:
    figure, axes = _axes()
    columns, target = model.table, clipped(model.table.target)
    against_input = len(columns.features) == 1
    x, y = ("input_1", "target") if against_input else ("target", "prediction")
    for split, rows in fit.groupby("split", sort=False):
        axes.plot(rows[x], rows[y], ".", color=SPLIT_COLOURS[split], ms=4, alpha=0.6, label=split)
    line = np.linspace(fit[x].min(), fit[x].max(), GRID)
    curve = model.predict(line[:, np.newaxis]) if against_input else line
    axes.plot(line, curve, "0.2", linewidth=1, label="model" if against_input else "perfect")
    low, high = fit["target"].min(), fit["target"].max()
    axes.set_ylim(low - 0.15 * (high - low), high + 0.15 * (high - low))
    axes.set_xlabel(clipped(columns.names[0]) if against_input else target)
    axes.set_ylabel(target if against_input else "prediction")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def _forecast(model: Model, fit: Any) -> Figure:
    figure = Figure(figsize=(WIDTH, 4.2), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    top.plot(fit["target"], color="0.7", linewidth=2.5, label="series")
    for split, rows in fit.groupby("split", sort=False):
        style = {"color": SPLIT_COLOURS[split], "linewidth": 0.8}
        top.plot(rows["prediction"], label=f"forecast, {split}", **style)
        bottom.plot(rows["prediction"] - rows["target"], **style)
    top.set_ylabel(f"{clipped(model.table.target, 24)}, {model.table.step} ahead")
    bottom.set(xlabel="rows in time order", ylabel="error")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def _boundary(model: Model, fit: Any, classes: list[str]) -> Figure:
    figure, axes = _axes(5.5, 6)
    spans = [(fit[name].min(), fit[name].max()) for name in ("input_1", "input_2")]
    x, y = np.meshgrid(
        *(np.linspace(a - (b - a or 1) / 20, b + (b - a or 1) / 20, GRID) for a, b in spans)
    )
    colours = [style["color"] for style in line_styles(classes).values()]
    regions = model.predict(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
    axes.imshow(
        regions,
        ListedColormap(colours),
        aspect="auto",
        interpolation="nearest",
        alpha=0.25,
        vmin=-0.5,
        vmax=len(classes) - 0.5,
        origin="lower",
        extent=(x.min(), x.max(), y.min(), y.max()),
    )
    for number, (name, colour) in enumerate(zip(classes, colours, strict=True)):
        rows = fit[fit["target"] == number]
        axes.plot(
            rows["input_1"], rows["input_2"], "o", color=colour, ms=4, label=clipped(name, 16)
        )
    wrong = fit[fit["target"] != fit["prediction"]]
    axes.plot(wrong["input_1"], wrong["input_2"], "kx", ms=7, label=f"wrong ({len(wrong)})")
    axes.set(xlabel=clipped(model.table.names[0]), ylabel=clipped(model.table.names[1]))
    figure.legend(loc="outside upper center", ncols=5)
    return figure


def _confusion(fit: Any, classes: list[str]) -> Figure:
    split = fit["split"].iloc[-1]
    rows = fit[fit["split"] == split]
    edges = np.arange(len(classes) + 1) - 0.5
    counts = np.histogram2d(rows["target"], rows["prediction"].fillna(-1), [edges, edges])[0]
    figure, axes = _axes(4, 4.6)
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.6 * counts.max() or 1)
    if len(classes) <= MAX_NAMED_CLASSES:
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(range(len(classes)), [clipped(name, 12) for name in classes])
        for (true, predicted), count in np.ndenumerate(counts):
            axes.text(predicted, true, f"{count:.0f}", ha="center", va="center")
    axes.set(xlabel="predicted", ylabel="true", title=f"{len(rows):,} {split} rows")
    return figure


def _front(front: Any) -> Figure:
    figure, axes = _axes(3.4)
    errors = front.columns[1:-1]
    for column in errors:
        split = column.partition("_")[0]
        style = {"color": SPLIT_COLOURS[split], "label": split, "where": "post"}
        axes.step(
            front["size"],
            front[column].clip(1e-16 if "nrmse" in column else 0),
            "o-",
            ms=3,
            **style,
        )
    axes.set(xlabel="size", ylabel=errors[0].partition("_")[2].replace("_", " "))
    axes.set_yscale("log" if front[errors[-1]].min() < 0.03 and "nrmse" in errors[0] else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def draw_all(best: Path) -> dict[str, Figure]:
    model, fit = read_model(best / MODEL_FILE), pd.read_csv(best / FIT_FILE)
    columns = model.table
    if not columns.classes:
        figures = {"forecast": _forecast(model, fit)} if columns.lags else {"fit": _fit(model, fit)}
    elif len(columns.features) == 2 and len(columns.classes) <= MAX_NAMED_CLASSES:
        figures = {"boundary": _boundary(model, fit, columns.classes)}
    else:
        figures = {"confusion": _confusion(fit, columns.classes)}
    if (best / FRONT_FILE).exists():
        figures["front"] = _front(pd.read_csv(best / FRONT_FILE))
    return figures | model.drawings()
