"""The pictures of a machine and of a way through a maze, drawn from the files in best/."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Circle, FancyArrowPatch

from evorun.analysis.report.style import clipped

BEND = 0.18


def draw_machine(table: Path) -> Figure:
    moves = pd.read_csv(table, converters={"reads": str, "predicts": str})
    count = moves["state"].max()
    turns = np.pi - 2 * np.pi * np.arange(count) / count
    places, radius = np.c_[np.cos(turns), np.sin(turns)], min(0.13, 1.2 / count)
    figure = Figure(figsize=(6, 6), layout="constrained")
    axes = figure.subplots()
    circles = [
        Circle(at, radius, fc="#dbe9f6" if n else "#d8f0e3", ec="0.3")
        for n, at in enumerate(places)
    ]
    for number, circle in enumerate(circles, start=1):
        axes.add_patch(circle)
        axes.text(
            places[number - 1, 0], places[number - 1, 1], str(number), ha="center", va="center"
        )
    for (state, following), alike in moves.groupby(["state", "next_state"]):
        start, end = places[state - 1], places[following - 1]
        if state == following:
            axes.add_patch(
                Arc(start * (1 + 1.4 * radius), 1.6 * radius, 1.6 * radius, color="0.4", zorder=0)
            )
            middle = start * (1 + 3.2 * radius)
        else:
            ends: Any = {"patchA": circles[state - 1], "patchB": circles[following - 1]}
            style: Any = {"arrowstyle": "-|>", "mutation_scale": 12, "color": "0.4"}
            axes.add_patch(
                FancyArrowPatch(start, end, connectionstyle=f"arc3,rad={BEND}", **ends, **style)
            )
            across = (end - start)[::-1] * (1, -1)
            middle = 0.6 * start + 0.4 * end + 0.48 * BEND * across
        label = clipped(", ".join(alike["reads"] + "/" + alike["predicts"]), 24)
        axes.text(
            middle[0],
            middle[1],
            label,
            ha="center",
            va="center",
            size=8,
            bbox={"fc": "white", "ec": "none", "pad": 1},
        )
    axes.set(xlim=(-1.55, 1.55), ylim=(-1.55, 1.55), aspect="equal")
    axes.set_title("State 1 is the start. Each arrow has: symbol read / symbol predicted")
    axes.set_axis_off()
    return figure


def draw_policy(table: Path, steps: dict[str, tuple[int, int]]) -> Figure:
    grid = pd.read_csv(table, header=None).to_numpy(str)
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.subplots()
    axes.imshow(grid == "#", cmap="Greys", vmin=0, vmax=1.6)
    for (row, column), cell in np.ndenumerate(grid):
        if cell in steps:
            down, right = 0.3 * np.array(steps[cell])
            arrow = {"arrowstyle": "-|>", "color": "#0072b2"}
            axes.annotate(
                "", (column + right, row + down), (column - right, row - down), arrowprops=arrow
            )
        elif cell == "F":
            axes.plot(column, row, "*", color="#d55e00", markersize=min(22, 150 / len(grid)))
    axes.set(xticks=[], yticks=[], title="The step that the rules take in each cell")
    axes.spines[:].set_visible(True)
    return figure


def draw_episode(table: Path) -> tuple[Figure, list[str]]:
    """And the names of the state's parts."""
    episode = pd.read_csv(table, index_col="seconds")
    figure = Figure(figsize=(7, 4.8), layout="constrained")
    angles, position, force = figure.subplots(3, sharex=True)
    for name in episode.filter(like="angle"):
        angles.plot(np.degrees(episode[name]), linewidth=1, label=f"pole {name[-1]}")
    angles.legend(loc="upper right", ncols=2)
    angles.set(ylabel="tilt (degrees)", title="The start of the episode")
    position.plot(episode["position"], color="tab:green", linewidth=1)
    position.set_ylabel("cart (m)")
    force.plot(episode["force"], color="0.3", linewidth=0.6)
    force.set(ylabel="force (N)", xlabel="seconds")
    return figure, list(episode.columns[:-1])
