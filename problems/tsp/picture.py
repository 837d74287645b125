"""The pictures of a tour and of pheromone trails, drawn from the files in best/."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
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


def draw_trails(tour_table: Path, trail_table: Path) -> Figure:
    stops = pd.read_csv(tour_table, index_col="city")
    trails = pd.read_csv(trail_table).sort_values("pheromone")
    if "x" not in stops:
        # With no map, the stops stand round a circle in the tour's order.
        turns = np.linspace(0, 2 * np.pi, len(stops), endpoint=False)
        stops = stops.assign(x=np.sin(turns), y=np.cos(turns))
    ends = np.stack([stops.loc[trails[end], ["x", "y"]] for end in ("from", "to")], axis=1)
    strength, weight = trails["pheromone"].to_numpy(float), min(1.5, 30 / np.sqrt(len(stops)))
    figure = Figure(figsize=(7, 6), layout="constrained")
    axes = figure.subplots()
    lines = LineCollection(list(ends), array=strength, cmap="YlOrBr", clim=(-0.15, 1))
    lines.set_linewidth(weight * (0.4 + 1.4 * strength))
    axes.add_collection(lines)
    axes.plot(stops["x"], stops["y"], "o", color="0.2", markersize=2 * weight)
    axes.set_title("Pheromone trails at the end of the run")
    axes.set_aspect("equal", adjustable="datalim")
    figure.colorbar(lines, label="share of the strongest trail", boundaries=np.linspace(0, 1, 11))
    return figure
