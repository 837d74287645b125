"""A run or a study in a few lines, for the terminal and the report alike."""

import statistics
import textwrap
from dataclasses import dataclass
from typing import Any

from evorun.records.files import read_record
from evorun.records.folder import RunFolder
from evorun.records.study import Member

Summary = dict[str, Any]


def number_text(value: float | None, digits: int = 10) -> str:
    return "none" if value is None else f"{value:.{digits}g}"


def _solution_text(solution: Any, width: int) -> str:
    if not isinstance(solution, list):
        return textwrap.shorten(str(solution), width, placeholder=" ...")
    words = [f"{v:.6g}" if isinstance(v, float) else str(v) for v in solution[: width + 1]]
    if set(words) <= {"0", "1"} and not any(isinstance(value, float) for value in solution):
        return "".join(words) if len(words) <= width else "".join(words[: width - 4]) + " ..."
    return textwrap.shorten(" ".join(words), width, placeholder=" ...")


def headline(summary: Summary) -> str:
    cause = summary.get("error") or summary["stop_reason"]
    outcome = summary["status"] + (f" ({cause})" if cause and cause != summary["status"] else "")
    return f"{summary['algorithm']} on {summary['problem']}, seed {summary['seed']}: {outcome}"


def run_facts(folder: RunFolder, summary: Summary, solution_width: int) -> dict[str, str]:
    facts = {"best fitness": number_text(summary["best_fitness"])}
    if summary["best_fitness"] is not None:
        best = read_record(folder.solution, "solution", "violation")
        facts["best fitness"] += f" ({summary['direction'].replace('ze', 'sed')})"
        if not summary["feasible"]:
            facts["INFEASIBLE"] = f"the least violation found is {number_text(best['violation'])}"
        facts["solution"] = _solution_text(best["solution"], solution_width)
    for name, value in summary["metrics"].items():
        facts[name.replace("_", " ")] = f"{value:.6g}" if isinstance(value, float) else str(value)
    facts["effort"] = (
        f"{summary['evaluations']:,} evaluations, {summary['generations']:,} generations, "
        f"{summary['seconds']:.3g} s"
    )
    if summary["invalid_evaluations"]:
        facts["invalid"] = f"{summary['invalid_evaluations']:,} evaluations gave NaN or infinity"
    return facts


@dataclass(frozen=True)
class Configuration:
    """The runs of a study that differ only in their seed."""

    swept: dict[str, Any]
    planned: int
    # The completed runs, best first.
    ranked: list[tuple[RunFolder, Summary]]

    def label(self, keys: Any) -> str:
        return " ".join(f"{key}={value}" for key, value in self.swept.items() if key in keys)


def _standing(run: tuple[RunFolder, Summary]) -> tuple[bool, float]:
    summary = run[1]
    sign = -1 if summary["direction"] == "maximize" else 1
    return not summary["feasible"], sign * summary["best_fitness"]


def configurations(members: list[Member]) -> list[Configuration]:
    groups: dict[str, tuple[dict[str, Any], list[RunFolder]]] = {}
    for member in members:
        swept = {key: value for key, value in member.swept.items() if key != "seed"}
        groups.setdefault(str(swept), (swept, []))[1].append(member.folder)
    found = []
    for swept, folders in groups.values():
        runs = [(folder, folder.read_summary()) for folder in folders]
        completed = [(folder, s) for folder, s in runs if s and s["status"] == "completed"]
        found.append(Configuration(swept, len(folders), sorted(completed, key=_standing)))
    return found


def study_table(study: list[Configuration]) -> list[list[str]]:
    """A header, and a row for each configuration. The figures are of its feasible runs."""
    rows = [[*study[0].swept, "completed", "feasible", "best", "median", "worst"]]
    for group in study:
        fitness = [summary["best_fitness"] for _, summary in group.ranked if summary["feasible"]]
        figures = (fitness[0], statistics.median(fitness), fitness[-1]) if fitness else [None] * 3
        counts = f"{len(group.ranked)} of {group.planned}", len(fitness)
        rows.append(
            [*map(str, (*group.swept.values(), *counts)), *(number_text(f, 7) for f in figures)]
        )
    return rows
