"""The pictures of an antenna, drawn from the files in best/."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evorun.analysis.report.style import WIDTH

WIRE_COLOUR, LIMIT_COLOUR = "#b5651d", "#d55e00"
SHOWN_DECIBELS = 30


def _wire(bends: Any) -> Figure:
    wires = bends.filter(regex="^(from|to)_").to_numpy().reshape(-1, 2, 3)
    low, high = wires.min(axis=(0, 1)), wires.max(axis=(0, 1))
    middle, half = (low + high) / 2, 0.55 * (high - low).max()
    figure = Figure(figsize=(WIDTH, 3.9))
    figure.subplots_adjust(left=0, right=0.97, wspace=0.4, bottom=0.13)
    solid: Any = figure.add_subplot(121, projection="3d")
    plan, grounded = figure.add_subplot(122), low[2] == 0 < high[2]
    for wire in wires:
        solid.plot(*wire.T, color=WIRE_COLOUR, linewidth=2)
        plan.plot(*wire.T[:2], color=WIRE_COLOUR, linewidth=2)
        if grounded:
            solid.plot(*wire.T[:2], 0, color="0.7", linewidth=1, zorder=0)
    feed = wires[0, 0] if grounded else wires[1].mean(axis=0)
    solid.plot(*feed, "ko", markersize=4)
    plan.plot(*feed[:2], "ko", markersize=4, label="feed")
    spans = [(centre - half, centre + half) for centre in middle]
    solid.set(xlim=spans[0], ylim=spans[1], zlim=(0, 2 * half) if grounded else spans[2])
    solid.set(xlabel="x (mm)", ylabel="y (mm)", zlabel="z (mm)", box_aspect=(1, 1, 1))
    plan.set(
        xlim=spans[0],
        ylim=spans[1],
        aspect="equal",
        xlabel="x (mm)",
        ylabel="y (mm)",
        title="From above",
    )
    plan.legend()
    return figure


def _pattern(pattern: Any) -> Figure:
    """Against the angle along which the gain varies more."""
    bands, gain = list(pattern.groupby("megahertz")), pattern.columns[3]
    is_beam = pattern["theta"].max() > 90
    if is_beam:
        bands = [
            (mhz, rows[rows["theta"] == 90].assign(phi=lambda r: (r["phi"] + 180) % 360 - 180))
            for mhz, rows in bands
        ]
    figure = Figure(figsize=(WIDTH, 0.8 + 2.4 * len(bands)), layout="constrained")
    for axes, (megahertz, rows) in zip(
        figure.subplots(len(bands), squeeze=False)[:, 0], bands, strict=True
    ):
        by_angle = rows.groupby("phi" if is_beam else "theta")
        low, high = by_angle[gain].min(), by_angle[gain].max()
        label = "gain in the horizontal plane" if is_beam else "least to greatest gain, all round"
        axes.fill_between(low.index, low, high, fc="#b9d7ea", ec="#0072b2", label=label)
        for name, limits, marker in (
            ("at least", by_angle["at_least"].max(), "^"),
            ("at most", by_angle["at_most"].min(), "v"),
        ):
            if limits.notna().any():
                axes.plot(limits, marker, color=LIMIT_COLOUR, markersize=5, label=name)
        axes.set_ylim(
            max(low.min() - 2, high.max() - SHOWN_DECIBELS),
            np.nanmax([high.max(), rows["at_least"].max()]) + 2,
        )
        axes.set(title=f"{megahertz:.10g} MHz", ylabel=gain.replace("_gain_db", " gain (dBi)"))
        axes.grid(alpha=0.3)
    axes.set_xlabel("degrees from the x axis" if is_beam else "degrees from the zenith")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _vswr(sweep: Any) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(sweep["megahertz"], sweep["vswr"], label="VSWR")
    if sweep["limit"].notna().any():
        axes.plot(sweep["megahertz"], sweep["limit"], "v", color=LIMIT_COLOUR, label="at most")
    axes.set(
        xlabel="MHz",
        ylabel="VSWR",
        ylim=(1, min(1.05 * sweep["vswr"].max(), 4 * sweep["vswr"].min())),
    )
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def draw_all(best: Path) -> dict[str, Figure]:
    drawers = {
        "antenna": (_wire, "bends"),
        "pattern": (_pattern, "pattern"),
        "vswr": (_vswr, "vswr"),
    }
    return {
        name: draw(pd.read_csv(best / f"{table}.csv")) for name, (draw, table) in drawers.items()
    }
