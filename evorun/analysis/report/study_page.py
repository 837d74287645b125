"""The report of a study."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evorun.analysis.cautions import cautions
from evorun.analysis.ranking import (
    FITNESS_DIGITS,
    fitness_entry,
    ranked_methods,
    ranking_table,
    results_table,
)
from evorun.analysis.report import study_figures
from evorun.analysis.report.effects_section import describe_effects
from evorun.analysis.report.page import MAX_SHOWN_ROWS, Page, rendered
from evorun.analysis.report.run_page import SCHEMATA_CAPTION, problem_pictures, show_best
from evorun.analysis.report.style import MAX_LINES, line_styles
from evorun.analysis.report.tests_section import SignificanceTests
from evorun.analysis.runtimes import (
    ConvergenceCurve,
    Runtimes,
    computational_effort,
    expected_running_time,
    runtimes_on,
)
from evorun.analysis.study import Cell, Study, quantiles
from evorun.analysis.tables import Entry, Table
from evorun.engine.estimates import UNCERTAINTY_KEYS
from evorun.records.files import write_whole

PANELS_PER_FIGURE = 12
MAX_DRAWN_PROBLEMS = 48
MAX_PICTURES = 6
MAX_RUNS_FOR_SCHEMATA = 100
NOISY_RUNS = (
    "A noisy run's result is the mean of the fresh draws at its end. Its best before then is a "
    "lucky draw, so it has no convergence curve, and reaches a target only when it ends."
)


class _StudyPage:
    def __init__(self, page: Page, study: Study, target: float | None) -> None:
        self.page, self.study = page, study
        self.timed = any(cell.planned[0].summary["inner_work"] for cell in study.cells)
        self.runtimes: dict[Cell, Runtimes] = {}
        for cells in study.problems.values():
            self.runtimes |= runtimes_on(cells, target, self.timed)
        self.tests = SignificanceTests(study)
        self.anchors = {cell: f"runs-{at}" for at, cell in enumerate(study.cells, start=1)}
        drawn = set(ranked_methods(study)[:MAX_LINES])
        self.styles = line_styles([method for method in study.methods if method in drawn])

    def _grid(self, entry: Callable[[Cell], Entry]) -> Table:
        """Problems down and methods across, unless that would be the wider way."""
        problems, methods = list(self.study.problems), self.study.methods
        found = {
            (c.problem, c.method): replace(entry(c), link=f"#{self.anchors[c]}")
            for c in self.runtimes
        }
        if len(methods) > max(len(problems), 6):
            rows = [[m, *(found.get((p, m)) for p in problems)] for m in methods]
            return Table(["method", *problems], rows)
        rows = [[p, *(found.get((p, m)) for m in methods)] for p in problems]
        return Table(["problem", *methods], rows)

    def ranking(self) -> None:
        page, study = self.page, self.study
        page.add("heading", "Results")
        if len(study.methods) > 1 and (table := ranking_table(study)):
            caption = "Methods by the mean rank of their median result on each problem."
            page.table("ranking", table, caption)
            timed = self.timed and ranking_table(
                study, lambda c: self.runtimes[c].cost_in_equal_time
            )
            if timed:
                caption = (
                    "The same in equal time, since some methods do work that evaluations do not "
                    "count. On each problem, the time is that of the quickest method's median run."
                )
                page.table("ranking-by-time", timed, caption)
        leaders = {cell for problem in study.problems for cell in self.tests.leaders(problem)}

        def median(cell: Cell) -> Entry:
            entry = fitness_entry(cell, float(quantiles(cell.costs, 0.5)))
            return replace(entry, strong=cell in leaders, digits=4)

        caption = (
            "Median best fitness. Bold marks the best, and those that enough runs did not tell "
            "from it. Each figure links to its runs."
        )
        page.table("medians", self._grid(median), caption)
        caption = "Best fitness over the completed runs, and the median effort of one."
        page.table("results", self._results(), caption)

    def _results(self) -> Table:
        table = results_table(self.study)
        cells = {(cell.problem, cell.method): cell for cell in self.study.cells}
        rows = []
        for problem, rank, method, count, *figures in table.rows:
            cell = cells[problem, method]
            moments: list[Any] = [None, None]
            if cell.runs and np.isfinite(cell.costs).all():
                # Scaled, since the square of a large fitness can overflow.
                size = max(float(abs(cell.costs).max()), 1e-300)
                spread = size * float((cell.costs / size).std(ddof=1)) if cell.runs[1:] else None
                moments = [fitness_entry(cell, cell.costs.mean()), spread]
            linked = replace(count, link=f"#{self.anchors[cell]}")
            rows.append([problem, rank, method, linked, *figures[:3], *moments, *figures[3:]])
        return Table([*table.header[:7], "mean", "std", *table.header[7:]], rows)

    def _batches(self) -> Iterator[tuple[int, dict[str, list[Cell]]]]:
        problems = [
            (problem, [cell for cell in cells if cell.method in self.styles])
            for problem, cells in list(self.study.problems.items())[:MAX_DRAWN_PROBLEMS]
        ]
        for number, start in enumerate(range(0, len(problems), PANELS_PER_FIGURE), start=1):
            yield number, dict(problems[start : start + PANELS_PER_FIGURE])

    def _convergence_figures(
        self, name: str, unit: str, curve: Callable[[Runtimes], ConvergenceCurve | None]
    ) -> None:
        for number, batch in self._batches():
            curves = {
                problem: {c: found for c in cells if (found := curve(self.runtimes[c]))}
                for problem, cells in batch.items()
                if not any(cell.runs[0].is_noisy for cell in cells)
            }
            if not curves:
                continue
            figure = study_figures.convergence(curves, self.styles, unit)
            caption = f"The median run's best so far against {unit}, with the quartiles shaded."
            self.page.figure(f"{name}-{number}", figure, caption)

    def convergence(self) -> None:
        page, study = self.page, self.study
        page.add("heading", "Convergence")
        if len(study.methods) > MAX_LINES or len(study.problems) > MAX_DRAWN_PROBLEMS:
            limits = f"the best {MAX_LINES} methods on the first {MAX_DRAWN_PROBLEMS} problems"
            page.add("text", f"Figures show at most {limits}. The tables have them all.")
        if any(run.is_noisy for run in study.runs):
            page.add("text", NOISY_RUNS)
        self._convergence_figures(
            "convergence", "evaluations", lambda runtimes: runtimes.by_evaluations
        )
        if self.timed:
            self._convergence_figures(
                "convergence-by-time", "seconds", lambda runtimes: runtimes.by_seconds
            )
        for number, batch in self._batches():
            caption = "Final results: median, quartiles, and whiskers of up to 1.5 box lengths."
            page.figure(f"box-plots-{number}", study_figures.box_plots(batch, self.styles), caption)

    def _success_rate(self, cell: Cell) -> Entry:
        share = float(np.isfinite(self.runtimes[cell].hits).mean())
        return Entry(share, f"{round(share * len(cell.runs))} of {len(cell.runs)}")

    def _running_time(self, cell: Cell) -> Entry:
        return Entry(expected_running_time(self.runtimes[cell].hits, cell.column("evaluations")))

    def success(self) -> None:
        page, study = self.page, self.study
        page.add("heading", "Success")
        page.table("success", self._grid(self._success_rate), "Runs that reached the target.")
        caption = (
            "Expected running time: the evaluations that all runs spent before reaching the "
            "target, divided by the runs that reached it."
        )
        page.table("expected-running-time", self._grid(self._running_time), caption)
        caption = (
            "Koza's computational effort: the fewest evaluations, in independent runs of the best "
            "length, that give a 99% chance of reaching the target. Few runs underestimate it."
        )
        efforts = self._grid(lambda cell: Entry(computational_effort(self.runtimes[cell].hits)))
        page.table("computational-effort", efforts, caption)
        rows = []
        for problem, (cell, *_) in study.problems.items():
            targets = self.runtimes[cell].targets
            ends = (fitness_entry(cell, cost) for cost in targets.ecdf[[0, -1]])
            target = Entry(cell.sign * targets.success, digits=FITNESS_DIGITS + 3)
            rows.append([problem, target, targets.origin, len(targets.ecdf), *ends])
        header = ["problem", "target", "from", "ECDF targets", "easiest", "hardest"]
        page.table(
            "targets",
            Table(header, rows),
            "The targets. To choose another: evorun report DIR target=X",
        )
        common = set(study.common_problems or study.problems)
        by_method = {
            method: [
                r for c, r in self.runtimes.items() if c.method == method and c.problem in common
            ]
            for method in self.styles
        }
        title = next(iter(common)) if len(common) == 1 else f"{len(common)} problems"
        caption = "The ECDF of running times over runs, problems and log-spaced targets."
        page.figure("ecdf", study_figures.target_ecdf(by_method, self.styles, title), caption)

    def pictures(self) -> None:
        shown = set()
        for number, (problem, cells) in enumerate(self.study.problems.items(), start=1):
            cell = min(cells, key=lambda cell: cell.costs.min())
            if number <= MAX_PICTURES:
                shown.add(run := cell.best_run)
                caption = f"The best solution of {problem}: {cell.method}, {run.folder.path.name}."
                show_best(self.page, run.folder, run.summary, caption, f"-{number}")
        # A picture from an earlier report may show a solution that has been bettered since.
        for run in self.study.runs:
            if run not in shown and any(run.folder.best.glob("*.png")):
                for name, figure in problem_pictures(run.folder, run.summary).items():
                    write_whole(run.folder.best / f"{name}.png", rendered(figure, "png"))

    def schemata(self) -> None:
        watched = [c for c in self.runtimes if (c.runs[0].folder.path / "schemata.csv").exists()]
        # In a wide comparison they would be beside the point. Each run's own report has them.
        for number, cell in enumerate(watched if len(self.runtimes) <= MAX_PICTURES else (), 1):
            from evorun.analysis.report.schema_plot import schema_counts  # Imports pandas.

            paths = [run.folder.path for run in cell.runs[:MAX_RUNS_FOR_SCHEMATA]]
            if figure := schema_counts(paths, cell.sign < 0):
                self.page.add("heading", "Schemata")
                notes = " ".join(cell.runs[0].summary["notes"])
                caption = f"{cell.method} on {cell.problem}. {SCHEMATA_CAPTION} {notes}"
                self.page.figure(f"schemata-{number}", figure, caption)

    def runs(self) -> None:
        page, every = self.page, []
        listed: dict[Cell, list[list[Any]]] = {}
        keys = ["seed", "status", "best_fitness", "feasible", "evaluations", "seconds"]
        if any(run.is_noisy for run in self.study.runs):
            keys[3:3] = UNCERTAINTY_KEYS
        header = ["folder", *keys, "evaluations_to_target"]
        for cell in self.study.cells:
            hits = dict(zip(cell.runs, self.runtimes[cell].hits, strict=True)) if cell.runs else {}
            listed[cell] = []
            for run in cell.planned:
                folder = page.folder_entry(run.folder.path)
                values = (Entry(run.summary.get(key), digits=FITNESS_DIGITS) for key in keys)
                hit = int(hits[run]) if np.isfinite(hits.get(run, np.inf)) else None
                listed[cell].append([folder, *values, hit])
                every.append([cell.problem, cell.method, *listed[cell][-1]])
        page.add("heading", "Runs")
        table = page.csv("runs", Table(["problem", "method", *header], every))
        page.add("text", "Every figure above comes from these folders.", files=[table])
        for cell, rows in listed.items():
            caption = f"{cell.method} on {cell.problem}"
            page.add("runs", Table(header, rows), name=self.anchors[cell], caption=caption)


def describe_study(page: Page, study: Study, target: float | None) -> None:
    methods, problems = {c.method for c in study.cells}, {c.problem for c in study.cells}
    what = next(iter(methods)) if len(methods) == 1 else f"{len(methods):,} methods"
    where = next(iter(problems)) if len(problems) == 1 else f"{len(problems):,} problems"
    page.title = f"{what} on {where}: {len(study.runs):,} run{'s' * (len(study.runs) > 1)}"
    sections = _StudyPage(page, study, target)
    for caution in (*cautions(study), *sections.tests.cautions()):
        page.add("caution", caution)
    if study.problems:
        sections.ranking()
        sections.pictures()
        sections.tests.describe(page)
        sections.convergence()
        sections.success()
        describe_effects(page, study)
        sections.schemata()
    sections.runs()
    for note in study.notes[:MAX_SHOWN_ROWS]:
        page.add("heading", "Notes")
        page.add("text", note)
