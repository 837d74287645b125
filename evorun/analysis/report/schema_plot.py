"""Observed counts of a few schemata against the theorem's bound."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator
from scipy.special import stdtrit

from evorun.analysis.schema_views import first_generation, schema_rows, short_label

PANELS, PANELS_PER_ROW = 6, 3
CONFIDENCE = 0.95
CURVES = {"next_count": ("observed", "-"), "bound": ("the theorem's bound", "--")}


def _plotted(run: Path, maximize: bool) -> list[str]:
    """All if they are few. Otherwise the fittest of generation 1, and two of the least fit."""
    rows = first_generation(run, maximize)
    if len(rows) > PANELS:
        rows = [row for row in rows if row["mean_fitness"] and row["order"] != "0"]
        rows = rows[:-2][: PANELS - 2] + rows[-2:]
    return [row["schema"] for row in rows]


def schema_counts(runs: Sequence[Path], maximize: bool) -> Figure | None:
    """Over several runs, their mean with its confidence band. None if there is nothing to show."""
    schemata = _plotted(runs[0], maximize)
    rows = [
        (row["schema"], int(row["generation"]) + 1, *(float(row[name] or "nan") for name in CURVES))
        for run in runs
        for row in schema_rows(run)
        if row["schema"] in schemata and row["next_count"]
    ]
    if not rows:
        return None
    counts = pd.DataFrame(rows, columns=["schema", "generation", *CURVES])
    tallest = max(1, counts["next_count"].max())
    height = -(-len(schemata) // PANELS_PER_ROW)
    figure = Figure(figsize=(7, 0.8 + 2.2 * height), layout=ConstrainedLayoutEngine(hspace=0.08))
    for place, schema in enumerate(schemata, start=1):
        axes = figure.add_subplot(height, min(len(schemata), PANELS_PER_ROW), place)
        by_generation = counts[counts["schema"] == schema].groupby("generation")
        for column, (label, style) in CURVES.items():
            mean, repeats = by_generation[column].mean(), by_generation[column].count()
            if repeats.any():
                reach = by_generation[column].sem() * stdtrit(repeats - 1, (1 + CONFIDENCE) / 2)
                axes.plot(mean, style, label=label, marker="." if len(mean) < 20 else "")
                axes.fill_between(mean.index, mean - reach, mean + reach, alpha=0.25, linewidth=0)
        axes.set_title(short_label(schema), fontsize=10, family="monospace")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.set_ylim(-0.03 * tallest, 1.05 * tallest)
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.grid(alpha=0.3)
    figure.supxlabel("generation", fontsize=10)
    over = f": mean of {len(runs)} runs, {CONFIDENCE:.0%} band" if len(runs) > 1 else ""
    figure.supylabel(f"members{over}", fontsize=10)
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=2, frameon=False)
    return figure
