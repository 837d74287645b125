"""report/index.html and the pictures, made from a folder's files alone."""

import base64
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from evorun import registry
from evorun.analysis import plots
from evorun.analysis.digest import (
    Configuration,
    configurations,
    headline,
    run_facts,
    study_table,
)
from evorun.analysis.schema_plot import schema_counts
from evorun.analysis.schema_views import selection_table
from evorun.errors import InputError
from evorun.records.files import write_whole
from evorun.records.folder import RunFolder
from evorun.records.study import Member, is_study, members_of, report_page

SOLUTION_WIDTH = 2000


def _save(figure: Figure, path: Path) -> dict[str, str]:
    figure.savefig(path, dpi=120)
    return {"name": path.stem, "png": base64.b64encode(path.read_bytes()).decode()}


def _draw_best(folder: RunFolder, summary: dict[str, Any]) -> list[dict[str, str]]:
    if summary["best_fitness"] is None or summary["problem"] not in registry.config_files(
        "problem"
    ):
        return []
    figures = registry.find("problem", summary["problem"]).load().pictures(folder.best)
    return [_save(figure, folder.best / f"{name}.png") for name, figure in figures.items()]


def _run_content(folder: RunFolder, into: Path) -> dict[str, Any]:
    summary = folder.read_summary()
    if summary is None:
        raise InputError(f"{folder.path} has not begun. Run it with: evorun resume {folder.path}")
    pictures = _draw_best(folder, summary)
    if summary["best_fitness"] is not None:
        pictures.append(_save(plots.convergence(folder.path), into / "convergence.png"))
    maximize = summary["direction"] == "maximize"
    if figure := schema_counts([folder.path], maximize):
        pictures.append(_save(figure, into / "schemata.png"))
    trace = folder.path / "trace.txt"
    return {
        "title": headline(summary),
        "schemata": selection_table(folder.path, maximize),
        "trace": trace.read_text(encoding="utf-8") if trace.exists() else "",
        "facts": run_facts(folder, summary, SOLUTION_WIDTH),
        "pictures": pictures,
        "notes": summary["notes"],
        "config": folder.config.read_text(encoding="utf-8"),
    }


def _study_schemata(study: list[Configuration], into: Path) -> list[dict[str, str]]:
    pictures = []
    for number, group in enumerate(study[: plots.MAX_CURVES], start=1):
        if not group.ranked:
            continue
        runs, summary = sorted(folder.path for folder, _ in group.ranked), group.ranked[0][1]
        if figure := schema_counts(runs, summary["direction"] == "maximize"):
            caption = " ".join([group.label(group.swept), *summary["notes"]])
            pictures.append(_save(figure, into / f"schemata-{number}.png") | {"caption": caption})
    return pictures


def _study_content(members: list[Member], into: Path) -> dict[str, Any]:
    study = configurations(members)
    problem_keys = {key for key in study[0].swept if key.startswith(("problem", "experiment"))}
    by_problem: dict[str, list[Configuration]] = {}
    for group in study:
        if group.ranked:
            title = group.label(problem_keys) or group.ranked[0][1]["problem"]
            by_problem.setdefault(title, []).append(group)
        for place, (folder, summary) in enumerate(group.ranked):
            # Each configuration's best is drawn, and so is any run whose picture would go stale.
            if place == 0 or any(folder.best.glob("*.png")):
                _draw_best(folder, summary)
    pictures = []
    for number, (title, groups) in enumerate(by_problem.items(), start=1):
        curves = {
            group.label(group.swept.keys() - problem_keys) or group.ranked[0][1]["algorithm"]: [
                folder.path for folder, _ in group.ranked
            ]
            for group in groups
        }
        figure = plots.median_convergence(title, curves)
        pictures.append(_save(figure, into / f"convergence-{number}.png"))
    pictures += _study_schemata(study, into)
    return {
        "title": f"A study of {len(members)} runs",
        "table": study_table(study),
        "pictures": pictures,
    }


def write_report(path: Path) -> Path:
    members = members_of(path)
    page = report_page(path)
    page.parent.mkdir(exist_ok=True)
    if is_study(path):
        content = _study_content(members, page.parent)
    else:
        content = _run_content(members[0].folder, page.parent)
    template = files("evorun.analysis").joinpath("report.html").read_text(encoding="utf-8")
    write_whole(page, jinja2.Template(template, autoescape=True).render(content))
    return page
