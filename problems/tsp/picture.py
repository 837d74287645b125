"""The picture of a tour, drawn from best/tour.csv."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

MAX_LABELLED_CITIES = 60
MAX_LABEL_LENGTH = 24


def draw_tour(table: Path) -> Figure:
    tour = pd.read_csv(table, converters={"name": str})
    labels = [str(label)[:MAX_LABEL_LENGTH] for label in tour.get("name", tour["city"])]
    labelled = len(tour) <= MAX_LABELLED_CITIES
    legs = tour["distance_to_next"]
    figure = Figure(figsize=(7, 6), layout="constrained")
    axes = figure.subplots()
    axes.set_title(f"{len(tour):,} cities, length {legs.sum():,.10g}")
    if "x" not in tour:
        # A bare matrix has no map to draw on.
        axes.stairs(legs.replace(np.inf, np.nan), np.arange(len(tour) + 1) - 0.5, fill=True)
        axes.set(xlabel="city, in the tour's order", ylabel="distance to the next city")
        if labelled:
            axes.set_xticks(range(len(tour)), labels, fontsize=7, rotation=90)
        return figure
    x, y = (np.append(tour[axis], tour[axis][0]) for axis in "xy")
    weight = min(1.5, 30 / np.sqrt(len(tour)))
    axes.plot(x, y, "o-", linewidth=weight, markersize=2.5 * weight)
    axes.plot(x[0], y[0], "s", color="tab:red", label="start")
    for label, at in zip(labels, zip(x, y, strict=True), strict=False) if labelled else ():
        axes.annotate(label, at, (3, 3), textcoords="offset points", fontsize=7, parse_math=False)
    axes.set_aspect("equal", adjustable="datalim")
    axes.legend(loc="upper right")
    return figure
