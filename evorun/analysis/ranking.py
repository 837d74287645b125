"""Which method did best: on each problem, and over them all."""

from collections.abc import Callable

import numpy as np

from evorun.analysis.study import Cell, Numbers, Study, quantiles
from evorun.analysis.tables import Entry, Table

FITNESS_DIGITS = 6
Measure = Callable[[Cell], float]


def final_cost(cell: Cell) -> float:
    return cell.median_ranked_cost


def ranks(costs: Numbers) -> Numbers:
    """From 1, with ties sharing their mean. SciPy's would slow every sweep by its import."""
    order = np.sort(costs)
    return (order.searchsorted(costs, "left") + order.searchsorted(costs, "right") + 1) / 2


def scores(study: Study, measure: Measure = final_cost) -> Numbers:
    """A row for each problem that all the methods share, and a column for each method."""
    by_method = [{c.method: measure(c) for c in study.problems[p]} for p in study.common_problems]
    table = [[row[method] for method in study.methods] for row in by_method]
    return np.array(table).reshape(len(table), len(study.methods))


def mean_ranks(table: Numbers) -> Numbers:
    return np.array([ranks(row) for row in table]).mean(axis=0)


def ranked_methods(study: Study) -> list[str]:
    if not study.common_problems:
        return study.methods
    return [study.methods[at] for at in mean_ranks(scores(study)).argsort(kind="stable")]


def fitness_entry(cell: Cell, cost: float) -> Entry:
    if cost == np.inf:
        return Entry(None, "infeasible")
    return Entry(cell.sign * float(cost), digits=FITNESS_DIGITS)


def results_table(study: Study) -> Table:
    """A row for each method on each problem, the best median first."""
    places: dict[Cell, float] = {}
    for cells in study.problems.values():
        places |= dict(
            zip(cells, ranks(np.array([c.median_ranked_cost for c in cells])), strict=True)
        )
    problems = {name: at for at, name in enumerate(dict.fromkeys(c.problem for c in study.cells))}
    rows = []
    for cell in sorted(study.cells, key=lambda c: (problems[c.problem], places.get(c, np.inf))):
        count = Entry(len(cell.runs), f"{len(cell.runs)} of {len(cell.planned)}")
        figures: list[Entry | float | None] = [None] * 5
        if cell.runs:
            spread = (fitness_entry(cell, cost) for cost in quantiles(cell.costs, [0, 0.5, 1]))
            effort = (float(np.median(cell.column(key))) for key in ("evaluations", "seconds"))
            figures = [*spread, *effort]
        rows.append([cell.problem, places.get(cell), cell.method, count, *figures])
    header = ["problem", "rank", "method", "runs", "best", "median", "worst"]
    return Table([*header, "evaluations", "seconds"], rows)


def ranking_table(study: Study, measure: Measure = final_cost) -> Table | None:
    """By the mean rank of the medians. None if the methods have no problem in common."""
    if not study.common_problems:
        return None
    table = scores(study, measure)
    means, firsts = mean_ranks(table), (table == table.min(axis=1, keepdims=True)).sum(axis=0)
    seconds = scores(study, lambda cell: float(np.median(cell.column("seconds")))).mean(axis=0)
    places = ranks(means)
    rows = [
        [
            float(places[at]),
            study.methods[at],
            Entry(float(means[at]), f"{means[at]:.2f}"),
            Entry(int(firsts[at]), f"{firsts[at]} of {len(table)}"),
            Entry(float(seconds[at]), digits=3),
        ]
        for at in means.argsort(kind="stable")
    ]
    return Table(["rank", "method", "mean rank", "best on", "seconds a run"], rows)
