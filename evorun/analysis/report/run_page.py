"""The report of one run."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from evorun import registry
from evorun.analysis.digest import headline, run_facts
from evorun.analysis.report.front_plot import draw_front
from evorun.analysis.report.page import Page
from evorun.analysis.report.style import WIDTH, Scale, count_axis
from evorun.analysis.schema_views import selection_table
from evorun.analysis.tables import Table
from evorun.engine.protocols import HasPictures
from evorun.records.files import write_whole
from evorun.records.folder import RunFolder
from evorun.records.logs import sampled_log
from evorun.records.study import Summary

SOLUTION_WIDTH = 2000
SCHEMATA_CAPTION = "Members of each schema, against the bound of the schema theorem."


def problem_pictures(folder: RunFolder, summary: Summary) -> dict[str, Figure]:
    if summary["best_fitness"] is None:
        return {}
    if summary["objectives"] > 1:
        return {"front": draw_front(folder.best, summary)}
    if summary["problem"] not in registry.config_files("problem"):
        return {}
    problem = registry.find("problem", summary["problem"]).load()
    return problem.pictures(folder.best) if isinstance(problem, HasPictures) else {}


def show_best(
    page: Page, folder: RunFolder, summary: Summary, caption: str, suffix: str = ""
) -> None:
    for name, figure in problem_pictures(folder, summary).items():
        # A picture can have a million points, which would swamp a browser as vectors.
        write_whole(folder.best / f"{name}.png", page.figure(name + suffix, figure, caption, "png"))


def _convergence(run: Path, minimized: bool) -> Figure:
    log = np.atleast_1d(
        np.genfromtxt(sampled_log(run / "generations.csv"), delimiter=",", names=True)
    )
    figure = Figure(figsize=(WIDTH, 5))
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    figure.subplots_adjust(left=0.12, right=0.97, top=0.93, bottom=0.09, hspace=0.1)
    spent, marker = log["evaluations"], "." if len(log) < 30 else ""
    scale = Scale(log["best_so_far"], minimized)
    best, worst = scale(log["best"]), scale(log["worst"])
    if np.isfinite(log["mean"]).any():
        top.fill_between(spent, best, worst, alpha=0.2, label="best to worst", linewidth=0)
        top.plot(spent, scale(log["mean"]), linewidth=1, marker=marker, label="population mean")
    top.plot(spent, scale(log["best_so_far"]), "tab:red", marker=marker, label="best so far")
    scale.label(top.yaxis, 7)
    top.set_ylabel("fitness")
    top.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    bottom.plot(spent, log["diversity"], color="tab:green", linewidth=1, marker=marker)
    bottom.set(xlabel="evaluations", ylabel="diversity", ylim=(-0.02, 1.02))
    count_axis(bottom, 7)
    for axes in (top, bottom):
        axes.grid(alpha=0.3)
    return figure


def _describe_schemata(page: Page, folder: RunFolder, maximize: bool) -> None:
    from evorun.analysis.report.schema_plot import schema_counts  # Imports pandas and SciPy.

    figure, table = schema_counts([folder.path], maximize), selection_table(folder.path, maximize)
    if figure or table:
        page.add("heading", "Schemata")
    if figure:
        page.figure("schemata", figure, SCHEMATA_CAPTION)
    if table:
        caption = "Schemata in generation 1, and how often they were selected."
        page.table("selection", Table(table[0], table[1:]), caption)


def describe_run(page: Page, folder: RunFolder, summary: Summary) -> None:
    page.title = headline(summary)
    page.add("facts", run_facts(folder, summary, SOLUTION_WIDTH))
    show_best(page, folder, summary, "The result.")
    if summary["best_fitness"] is not None:
        page.add("heading", "Convergence")
        caption = "Fitness, and the population's mean distance from its best member."
        if summary.get("fresh_draws"):
            caption += " The best so far is a single draw until the last point, which is a mean."
        figure = _convergence(folder.path, summary["direction"] == "minimize")
        page.figure("convergence", figure, caption)
    if (folder.path / "schemata.csv").exists():
        _describe_schemata(page, folder, summary["direction"] == "maximize")
    for note in summary["notes"]:
        page.add("text", note)
    for heading, path in {"Trace": folder.path / "trace.txt", "Config": folder.config}.items():
        if path.exists():
            page.add("heading", heading)
            page.add("verbatim", path.read_text(encoding="utf-8"))
