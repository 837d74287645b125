"""The picture of a Pareto front."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from evorun.engine.fronts import FRONT_FILE
from evorun.records.study import Summary


def draw_front(best: Path, summary: Summary) -> Figure:
    names = [f"f{number + 1}" for number in range(summary["objectives"])]
    columns = range(len(names))
    front = np.loadtxt(best / FRONT_FILE, delimiter=",", skiprows=1, usecols=columns, ndmin=2)
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes: Any = figure.add_subplot(projection="3d" if len(names) == 3 else None)
    if len(names) <= 3:
        axes.scatter(*front.T, s=14)
        axes.set(**{f"{axis}label": name for axis, name in zip("xyz", names, strict=False)})
    else:
        axes.plot(names, front.T, color="tab:blue", alpha=0.35, linewidth=0.8)
    if len(names) == 3:
        axes.view_init(25, 40)
        axes.set_box_aspect(None, zoom=0.9)
    axes.grid(alpha=0.3)
    axes.set_title(f"{len(front)} solutions, hypervolume {summary['best_fitness']:.6g}")
    return figure
