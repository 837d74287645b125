"""A wire antenna that meets a specification. Its fitness is its worst margin, in decibels."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import yaml
from evorun.problems.antenna import export
from evorun.problems.antenna.assessment import (
    REPORTED,
    SEARCH,
    Assessment,
    assess,
    confirmed,
    search_grid,
    smoothed_margin,
    vswr_of,
    worst_margin,
)
from evorun.problems.antenna.geometry import design_space, geometry_violation, wires_of
from evorun.problems.antenna.solver import Solver
from evorun.problems.antenna.specification import Specification
from pydantic import model_validator

from evorun.compiled import Array, Routine
from evorun.engine.context import RunContext
from evorun.engine.interfaces import Problem, Space, Traits
from evorun.engine.population import Population
from evorun.engine.protocols import Confirmation
from evorun.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PRESETS = ("st5", "crooked_wire", "yagi")
# The margin of a shape that is not worth solving.
UNSOLVED = -1000.0
# The objectives, and the violation.
Score = tuple[Sequence[float], float]


class Antenna(Specification, Problem):
    """The design of a bent wire or a Yagi that meets a specification."""

    preset: Literal["st5", "crooked_wire", "yagi"]
    trade_off: bool

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given["preset"] not in PRESETS:
            raise ValueError(f"problem.preset must be one of {', '.join(PRESETS)}")
        preset: dict[str, Any] = yaml.safe_load(
            files("evorun.conf").joinpath("antenna", f"{given['preset']}.yaml").read_bytes()
        )
        return preset | {key: value for key, value in given.items() if value is not None}

    def prepare(self) -> None:
        if not find_spec("PyNEC"):
            raise InputError(
                "problem=antenna needs PyNEC. In evorun's folder, run: pip install '.[antenna]'"
            )
        for mask in self.masks:
            if not mask.covers(search_grid(self)).any():
                raise InputError(f"problem.masks: {mask} has no direction of the 5 degree grid.")
        if self.trade_off and not any(band.vswr for band in self.bands):
            raise InputError("problem.trade_off needs a band with a limit of VSWR.")

    @property
    def space(self) -> Space:
        return design_space(self)

    def wires_at(self, point: Array) -> Array:
        return wires_of(self, point)

    @property
    def maximize(self) -> bool:
        return True

    @property
    def objectives(self) -> int:
        return 1 + self.trade_off

    @property
    def reference_point(self) -> Sequence[float] | None:
        return (-20.0, -20.0) if self.trade_off else None

    @property
    def traits(self) -> Traits:
        return Traits(
            uses_workers=True,
            parallel_safe=True,
            # A shape that cannot be built is scored at once, without NEC.
            longest_slice=32,
            least_population=56 if self.shape == "bent" else 16,
            preferred_algorithm="nsga2" if self.trade_off else None,
        )

    @property
    def default_evaluations(self) -> int:
        return 6000 if self.trade_off or self.shape == "yagi" else 100_000 // len(self.bands)

    @cached_property
    def _own(self) -> threading.local:
        return threading.local()

    @property
    def solver(self) -> Solver:
        """This thread's. Its child ends with the thread, or with this problem."""
        solver: Solver = vars(self._own).setdefault("solver", Solver())
        return solver

    def for_one_run(self, seed: int) -> Self:
        own = self.model_copy()
        vars(own)["_own"] = threading.local()
        return own

    @contextmanager
    def serving(self, context: RunContext) -> Iterator[None]:
        with ThreadPoolExecutor(context.workers) as threads:
            vars(self)["spread"] = threads.map if context.workers > 1 else map
            try:
                yield
            finally:
                del vars(self)["spread"]
                self.solver.close()

    def _search_score(self, wires: Array) -> Score | None:
        if (found := assess(self.solver, self, wires, SEARCH)) is None:
            return None
        return [smoothed_margin(found)], found.average_gain_violation / (
            1 + found.average_gain_violation
        )

    def _final_score(self, wires: Array) -> Score | None:
        if (found := confirmed(self.solver, self, wires)) is None:
            return None
        requirements = found.requirements
        if not self.trade_off:
            return [margin := worst_margin(requirements)], max(0.0, -margin)
        return [
            worst_margin([r for r in requirements if r.is_match == match])
            for match in (False, True)
        ], 0.0

    def _routine(self, solved_score: Callable[[Array], Score | None]) -> Routine:
        def score(point: Array) -> Score:
            wires = self.wires_at(point)
            if excess := geometry_violation(self, wires):
                # Any shape that is solved comes before any that is not.
                return [UNSOLVED], -UNSOLVED + excess
            return solved_score(wires) or ([math.nan], 0.0)

        def score_rows(_: None, batch: Population, start: int, stop: int) -> None:
            scores = vars(self).get("spread", map)(score, batch.genomes[start:stop])
            for row, (objectives, violation) in enumerate(scores, start):
                batch.costs[row], batch.violations[row] = objectives, violation

        return Routine(score_rows, None)

    def objective(self) -> Routine:
        return self._routine(self._final_score if self.trade_off else self._search_score)

    def confirmation(self) -> Confirmation | None:
        return None if self.trade_off else Confirmation(self._routine(self._final_score))

    def _results(self, point: Array) -> tuple[Assessment, str]:
        """Kept, since they are saved at every checkpoint."""
        if vars(self).get("_last", (None,))[0] != point.tobytes():
            wires = self.wires_at(point)
            if (found := assess(self.solver, self, wires, REPORTED)) is None:
                raise InputError("NEC cannot solve the saved antenna.")
            vars(self)["_last"] = (
                point.tobytes(),
                (found, export.sweep_table(self.solver, self, wires)),
            )
        results: tuple[Assessment, str] = vars(self)["_last"][1]
        return results

    def details(self, point: Array) -> dict[str, Any]:
        wires = self.wires_at(point)
        return {"in_short": f"{len(wires)} wires, in best/antenna.nec", "wires_mm": wires.tolist()}

    def metrics(self, point: Array) -> dict[str, Any]:
        found, wires = self._results(point)[0], self.wires_at(point)
        metrics = {"wire_length_mm": float(np.linalg.norm(wires[:, 1] - wires[:, 0], axis=1).sum())}
        for band, ohms, gain in zip(self.bands, found.impedances, found.average_gains, strict=True):
            at = f"{band.megahertz:.10g}_MHz"
            metrics |= {f"{at}_vswr": vswr_of(ohms, self.impedance), f"{at}_average_gain": gain}
            for each in (each for each in found.requirements if each.megahertz == band.megahertz):
                metrics[f"{at}_margin_of_{each.name}".replace(",", "").replace(" ", "_")] = (
                    each.margin
                )
        return metrics

    def artifacts(self, point: Array) -> dict[str, str]:
        (found, sweep), wires = self._results(point), self.wires_at(point)
        return {
            "antenna.nec": export.deck(self, wires),
            "bends.csv": export.bend_table(wires),
            "requirements.csv": export.requirement_table(found),
            "pattern.csv": export.pattern_table(found),
            "vswr.csv": sweep,
        }

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        from evorun.problems.antenna.pictures import draw_all  # Imports matplotlib.

        return draw_all(best)
