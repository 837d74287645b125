"""What makes a study's comparisons unfair or incomplete."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from evorun.analysis.study import Cell, Study
from evorun.engine.undeclared_noise import TWO_VALUES
from evorun.records.study import Summary

NAMED = 4


def some_of(names: Iterable[str]) -> str:
    listed = list(names)
    more = f" and {len(listed) - NAMED:,} more" if len(listed) > NAMED else ""
    return "; ".join(listed[:NAMED]) + more


def _budget(cell: Cell) -> str | None:
    """A limit on generations counts by the evaluations that it allowed."""
    limited = [r for r in cell.runs if r.summary["stop_reason"] in ("evaluations", "generations")]
    given = cell.setup.settings.get("termination.evaluations")
    evaluations = max((run.summary["evaluations"] for run in limited), default=given)
    seconds = cell.setup.settings.get("termination.seconds")
    limits = [f"{evaluations:,} evaluations" if evaluations else "", f"{seconds} s" * bool(seconds)]
    return " or ".join(filter(None, limits)) or None


def _unequal_budgets(study: Study) -> Iterator[str]:
    for problem, cells in study.problems.items():
        budgets = {budget: cell.method for cell in reversed(cells) if (budget := _budget(cell))}
        if len(budgets) > 1:
            (one, first), (other, second) = list(budgets.items())[-2:]
            yield f"on {problem}, {second} had {other} and {first} had {one}"


def made_with(summary: Summary) -> dict[str, str]:
    """All that can change the last digits of a result, and with them the course of a search."""
    processor = {"the processor": summary["processor"]} if "processor" in summary else {}
    return dict(summary["versions"]) | processor


def _mixed_versions(study: Study) -> Iterator[str]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for run in (run for cell in study.cells for run in cell.runs):
        for what, by in made_with(run.summary).items():
            counts[what][by] += 1
    for what, runs in counts.items():
        if len(runs) > 1:
            yield f"{what} " + " and ".join(f"{by} ({count:,})" for by, count in runs.items())


def _noise(study: Study) -> Iterator[str]:
    runs = [run for cell in study.cells for run in cell.runs]
    if lucky := sum(run.is_noisy and not run.summary.get("fresh_draws") for run in runs):
        yield (
            f"{lucky:,} noisy run(s) made no fresh draws, and are ranked on their luckiest draw. "
            "Resume them with a larger budget."
        )
    if undeclared := sum(any(TWO_VALUES in note for note in r.summary["notes"]) for r in runs):
        yield (
            f"In {undeclared:,} run(s) one design gave two different values, so the ranks may rest "
            "on lucky draws. Set problem.noisy=true."
        )


def cautions(study: Study) -> Iterator[str]:
    if unequal := list(_unequal_budgets(study)):
        more = f", and likewise on {len(unequal) - 1} more problem(s)" * (len(unequal) > 1)
        yield f"Unequal budgets: {unequal[0]}{more}."
    missing = Counter(
        r.summary["status"] for c in study.cells for r in c.planned if not r.completed
    )
    if missing:
        counts = ", ".join(f"{count:,} {status}" for status, count in missing.items())
        cells = (f"{c.method} on {c.problem}" for c in study.cells if len(c.runs) < len(c.planned))
        yield f"Missing runs, which no figure includes: {counts} ({some_of(cells)})."
    elif uneven := [p for p, cs in study.problems.items() if len({len(c.runs) for c in cs}) > 1]:
        yield f"Missing runs: the methods have unequal numbers of runs on {some_of(uneven)}."
    common = set(study.common_problems)
    partial = [problem for problem in study.problems if problem not in common]
    if partial and any(len(cells) > 1 for cells in study.problems.values()):
        yield f"Not every method has results on {some_of(partial)}: the ranking leaves that out."
    if study.copies:
        names = some_of(str(run.folder.path) for run in study.copies)
        yield f"Duplicate seeds: the same settings and seed are counted once, without {names}."
    if infeasible := sum(not run.summary["feasible"] for c in study.cells for run in c.runs):
        yield f"{infeasible:,} run(s) found nothing feasible, and rank below all that did."
    yield from _noise(study)
    if any("reference_point" in run.summary["metrics"] for run in study.runs):
        yield "Hypervolumes cannot be compared: each run chose its own problem.reference. Set it."
    if mixed := "; ".join(_mixed_versions(study)):
        yield f"The runs were made with different versions or processors: {mixed}."
