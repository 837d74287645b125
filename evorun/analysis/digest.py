"""A run in a few lines, for the terminal and the report alike."""

import math
import textwrap
from typing import Any

from evorun.inputs.table import counted
from evorun.records.files import read_record
from evorun.records.folder import UNSCORED, RunFolder
from evorun.records.study import Summary


def number_text(value: float | None, digits: int = 10) -> str:
    return "none" if value is None else f"{value:.{digits}g}"


def solution_text(solution: Any, width: int) -> str:
    if isinstance(solution, dict):
        pairs = (
            f"{k}={v:.6g}" if isinstance(v, float) else f"{k}={v}" for k, v in solution.items()
        )
        return textwrap.shorten(" ".join(pairs), 4 * width, placeholder=" ...")
    if not isinstance(solution, list):
        return textwrap.shorten(str(solution), 6 * width, placeholder=" ...")
    words = [f"{v:.6g}" if isinstance(v, float) else str(v) for v in solution[: width + 1]]
    if set(words) <= {"0", "1"} and not any(isinstance(value, float) for value in solution):
        return "".join(words) if len(words) <= width else "".join(words[: width - 4]) + " ..."
    return textwrap.shorten(" ".join(words), width, placeholder=" ...")


def headline(summary: Summary) -> str:
    cause = summary.get("error", "").rpartition("\n")[2] or summary["stop_reason"]
    outcome = summary["status"] + (f" ({cause})" if cause and cause != summary["status"] else "")
    if summary["best_fitness"] is not None and not summary["feasible"]:
        outcome += ", with NO FEASIBLE solution"
    return f"{summary['algorithm']} on {summary['problem']}, seed {summary['seed']}: {outcome}"


def _first_score(folder: RunFolder) -> str | None:
    """Starting solutions are evaluated first, and any valid first score is an improvement."""
    if (row := folder.first_improvement()).get("evaluations") != "1":
        return None
    violation = float(row["violation"])
    broken = f", infeasible by {violation:.6g}" if violation else ""
    return number_text(float(row["best_fitness"])) + broken


def fitness_text(summary: Summary) -> str:
    """That of a noisy run comes with its standard error, which decides its digits."""
    if error := summary.get("standard_error"):
        fitness = summary["best_fitness"]
        digits = 2 + math.ceil(math.log10(max(abs(fitness), error)) - math.log10(error))
        return f"{number_text(fitness, min(max(digits, 4), 17))} ± {error:.2g}"
    return number_text(summary["best_fitness"])


def _basis(summary: Summary) -> str:
    if not (draws := summary["fresh_draws"]):
        return "the luckiest single draw of the search; the mean is likely to be worse"
    if summary["objectives"] > 1:
        return f"the front's values are means, of {counted(draws, 'fresh draw')} in all"
    if draws == 1:
        return "one fresh draw, too few for a standard error"
    return f"the mean of {draws:,} fresh draws, with its standard error"


def run_facts(folder: RunFolder, summary: Summary, solution_width: int) -> dict[str, str]:
    facts = {"best fitness": fitness_text(summary)}
    if summary["best_fitness"] is not None:
        best = read_record(folder.solution, "solution", "violation")
        facts["best fitness"] += f" ({summary['direction'].replace('ze', 'sed')})"
        if abs(summary["best_fitness"]) >= UNSCORED and not summary["feasible"]:
            facts["best fitness"] = "none: no design passed problem.precheck"
        if "fresh_draws" in summary:
            facts["estimate"] = _basis(summary)
        if not summary["feasible"]:
            which = "median violation" if summary.get("fresh_draws") else "least violation found"
            facts["INFEASIBLE"] = f"the {which} is {number_text(best['violation'])}"
        if summary["objectives"] > 1:
            facts["solution"] = "a front, in best/front.csv; its fitness is its hypervolume"
        else:
            shown = best.get("details", {}).get("in_short", best["solution"])
            facts["solution"] = solution_text(shown, solution_width)
    has_start = "initial" in summary["inputs"] and summary["objectives"] == 1
    if has_start and (start := _first_score(folder)):
        facts["first start"] = start
    metrics = dict(summary["metrics"])
    retries = metrics.pop("retries") if "calls" in metrics and "retries" in metrics else 0
    retried = f" and {retries:,} {'retry' if retries == 1 else 'retries'}" if retries else ""
    for name, value in metrics.items():
        facts[name.replace("_", " ")] = f"{value:.6g}" if isinstance(value, float) else str(value)
    facts["effort"] = (
        f"{summary['evaluations']:,} evaluations{retried}, {summary['generations']:,} generations, "
        f"{summary['seconds']:.3g} s"
    )
    if summary["invalid_evaluations"]:
        facts["invalid"] = (
            f"{summary['invalid_evaluations']:,} evaluations failed, or gave NaN or infinity"
        )
    return facts
