"""Judging runs against what they must reach."""

import hashlib
import platform
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evorun.analysis.digest import number_text
from evorun.analysis.significance import mann_whitney
from evorun.analysis.study import Cell, Numbers, quantiles
from evorun.compiled.kernels import PROCESSOR
from evorun.errors import InputError, suggest
from evorun.settings import Probability, Real, Settings

EFFORTS = ("evaluations", "generations")
RECORD_AGAIN = "Record it again with --update."


class Check(Settings):
    """An experiment, and the rules that its runs must pass."""

    experiment: Any
    metric: str = "best_fitness"
    direction: Literal["minimize", "maximize"] | None = None
    threshold: Real | None = None
    success_rate: Annotated[Probability, Field(gt=0)] | None = None
    baseline: Literal["exact", "statistical"] | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.threshold is None and not (self.success_rate or self.baseline):
            raise ValueError("give a threshold, a success_rate or a baseline")
        if self.metric not in ("best_fitness", *EFFORTS) and not self.direction:
            raise ValueError(f"metric {self.metric} needs a direction: minimize or maximize")
        return self


@dataclass(frozen=True)
class RuleResult:
    """Whether a check's runs passed one of its rules, and what was found."""

    rule: str
    # "error" is for a check that could not be judged.
    outcome: Literal["passed", "failed", "error", "recorded"]
    finding: str


@dataclass(frozen=True)
class CheckResult:
    """A check's runs, and their result under each of its rules."""

    name: str
    cell: Cell
    rules: list[RuleResult]


class Sample:
    """One check's completed runs, measured as it asks."""

    def __init__(self, check: Check, cell: Cell) -> None:
        self._check, self._cell = check, cell
        own = cell.sign if check.metric == "best_fitness" else 1.0
        self._sign = {"minimize": 1.0, "maximize": -1.0, None: own}[check.direction]
        self._values = [self._measured(run.summary) for run in cell.runs]

    def _measured(self, summary: dict[str, Any]) -> float | None:
        known = {key: summary[key] for key in ("best_fitness", *EFFORTS)} | summary["metrics"]
        if (metric := self._check.metric) not in known:
            raise InputError(f"Unknown metric {metric}. {suggest(metric, known)}")
        sound = summary["feasible"] and isinstance(known[metric], int | float)
        return float(known[metric]) if sound else None

    def _costs(self, values: list[float | None]) -> Numbers:
        return np.array([np.inf if value is None else self._sign * value for value in values])

    def _median(self, values: list[float | None]) -> str:
        return number_text(self._sign * float(quantiles(self._costs(values), 0.5)), 6)

    def against_threshold(self, threshold: float) -> RuleResult:
        costs, rate = self._costs(self._values), self._check.success_rate or 1.0
        reached = int((costs <= self._sign * threshold).sum())
        relation = "<=" if self._sign > 0 else ">="
        rule = f"{self._check.metric} {relation} {threshold:.10g} in {100 * rate:g}% of runs"
        worst = number_text(self._sign * float(costs.max()), 6)
        finding = f"{reached} of {len(costs)}; median {self._median(self._values)}, worst {worst}"
        return RuleResult(rule, "passed" if reached / len(costs) >= rate else "failed", finding)

    def as_baseline(self) -> dict[str, Any]:
        setup, runs = self._cell.setup, self._cell.runs
        logs = b"".join((run.folder.path / "improvements.csv").read_bytes() for run in runs)
        problem = {k: v for k, v in setup.settings.items() if k.partition(".")[0] == "problem"}
        return {
            "problem": problem | {k: v for k, v in setup.inputs.items() if k in problem},
            "metric": self._check.metric,
            "seeds": [run.summary["seed"] for run in runs],
            "values": self._values,
            "improvements": hashlib.sha256(logs).hexdigest()[:20],
            "made_with": runs[0].summary["versions"]
            | {"system": platform.system(), "processor": PROCESSOR},
        }

    def against_baseline(self, then: dict[str, Any], alpha: float) -> RuleResult:
        now, rule = self.as_baseline(), f"{self._check.baseline} baseline"
        exact = self._check.baseline == "exact"
        for key in ("problem", "metric", *(["seeds"] if exact else [])):
            if then[key] != now[key]:
                return RuleResult(rule, "error", f"The baseline is of other {key}. {RECORD_AGAIN}")
        medians = f"median {self._median(self._values)}, was {self._median(then['values'])}"
        if exact:
            return _exactly(rule, then, now, medians)
        test = mann_whitney(self._costs(self._values), self._costs(then["values"]), "greater")
        if test.least_p >= alpha:
            return RuleResult(
                rule, "error", f"Too few runs to ever reach p < {alpha:.2g}. Raise repeats."
            )
        finding = f"{medians}; p = {test.p:.2g}, limit {alpha:.2g}"
        return RuleResult(rule, "failed" if test.p < alpha else "passed", finding)


def _exactly(rule: str, then: dict[str, Any], now: dict[str, Any], medians: str) -> RuleResult:
    if all(then[key] == now[key] for key in ("values", "improvements")):
        return RuleResult(rule, "passed", f"{len(now['values'])} run(s) identical")
    # A change in evorun itself is what the check is there to find.
    for key, value in then["made_with"].items():
        if key != "evorun" and now["made_with"].get(key) != value:
            cause = f"The runs differ, but the baseline is from {key} {value}."
            return RuleResult(rule, "error", f"{cause} {RECORD_AGAIN}")
    return RuleResult(rule, "failed", f"the runs differ; {medians}")
