"""Figures drawn from a run folder's logs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from evorun.records.logs import sampled_log

MAX_CURVES = 10
# Positive values that span more than this factor get a logarithmic axis.
LOG_AXIS_RANGE = 100


def _frame(axes: Axes, fitness: "pd.Series[float]", label: str) -> None:
    positive = fitness[fitness > 0]
    if len(positive) and fitness.min() >= 0 and positive.max() > LOG_AXIS_RANGE * positive.min():
        axes.set_yscale("log")
    axes.set_ylabel(label)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.3)


def _generations(run: Path) -> pd.DataFrame:
    return pd.read_csv(sampled_log(run / "generations.csv"), dtype=float)


def convergence(run: Path) -> Figure:
    log = _generations(run)
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    spent, marker = log["evaluations"], "." if len(log) < 30 else ""
    top.fill_between(spent, log["best"], log["worst"], alpha=0.2, label="best to worst", lw=0)
    top.plot(spent, log["mean"], linewidth=1, marker=marker, label="population mean")
    top.plot(spent, log["best_so_far"], color="tab:red", marker=marker, label="best so far")
    _frame(top, log["best_so_far"], "fitness")
    top.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    bottom.plot(spent, log["diversity"], color="tab:green", linewidth=1, marker=marker)
    bottom.set(xlabel="evaluations", ylabel="diversity", ylim=(-0.02, 1.02))
    bottom.grid(alpha=0.3)
    return figure


def median_convergence(title: str, runs_by_label: Mapping[str, Sequence[Path]]) -> Figure:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    drawn = []
    for label, runs in list(runs_by_label.items())[:MAX_CURVES]:
        logs = [_generations(run).set_index("evaluations")["best_so_far"] for run in runs]
        spent = np.linspace(max(log.index[0] for log in logs), max(g.index[-1] for g in logs), 300)
        curves = pd.concat([log.reindex(spent, method="ffill") for log in logs], axis=1)
        low, median, high = (curves.quantile(q, axis=1) for q in (0.25, 0.5, 0.75))
        axes.plot(spent, median, label=label)
        axes.fill_between(spent, low, high, alpha=0.2, linewidth=0)
        drawn.append(median)
    _frame(axes, pd.concat(drawn), "best so far: median and quartiles")
    if len(runs_by_label) > MAX_CURVES:
        title += f" (the first {MAX_CURVES} of {len(runs_by_label)} configurations)"
    axes.set_title(title, parse_math=False)
    axes.set_xlabel("evaluations")
    for text in axes.legend(fontsize=8).get_texts():
        text.set_parse_math(False)
    return figure
