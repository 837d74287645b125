"""What each swept parameter, and each pair of them, does to the result."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evorun.analysis.naming import label, value_text
from evorun.analysis.ranking import ranks
from evorun.analysis.study import Cell, Numbers, Study, quantiles

# These pick a problem; they are not degrees of one.
IDENTIFIERS = ("problem", "problem.instance", "problem.function", "algorithm", "fingerprint")
FITNESS = "best fitness"
PERCENTILE = "rank among a problem's runs (0 best, 100 worst)"

Point = tuple[str, ...]


@dataclass
class Effect:
    """How the result depends on one swept parameter, or on a pair of them."""

    keys: tuple[str, ...]
    # The problem that it holds for. Empty for all of them.
    scope: str
    measure: str
    # The quartiles for each algorithm at each point, over whatever else was swept.
    quartiles: dict[str, dict[Point, Numbers]] = field(default_factory=dict)

    def levels(self, axis: int) -> list[str]:
        found = dict.fromkeys(p[axis] for points in self.quartiles.values() for p in points)
        return sorted(found, key=_numeric_order)


def _numeric_order(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.inf


def _parameters(cell: Cell) -> dict[str, Any]:
    setup = cell.setup
    own = {key: value for key, value in setup.problem_traits.items() if key not in setup.inputs}
    return {k: v for k, v in (setup.method_traits | own).items() if k not in IDENTIFIERS}


def _percentiles(study: Study) -> dict[Cell, Numbers]:
    """A scale on which problems of any size can be pooled."""
    found: dict[Cell, Numbers] = {}
    for cells in study.problems.values():
        places = ranks(np.concatenate([cell.ranked_costs for cell in cells]))
        ends = np.cumsum([len(cell.runs) for cell in cells])[:-1]
        shares = 100 * (places - 1) / max(1, len(places) - 1)
        found |= dict(zip(cells, np.split(shares, ends), strict=True))
    return found


def _scope(study: Study, cell: Cell, keys: tuple[str, ...]) -> str:
    traits = cell.setup.problem_traits
    if len(study.problems) > 1 and not traits.keys() & keys:
        return ""
    return label({key: value for key, value in traits.items() if key not in keys})


def parameter_effects(study: Study) -> list[Effect]:
    """Those over all problems first."""
    groups: dict[Any, dict[tuple[str, Point], list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in itertools.chain(*study.problems.values()):
        parameters = _parameters(cell)
        for keys in (*zip(parameters), *itertools.combinations(parameters, 2)):
            point = tuple(value_text(parameters[key]) for key in keys)
            algorithm = cell.setup.settings["algorithm"]
            groups[keys, _scope(study, cell, keys)][algorithm, point].append(cell)
    percentiles, effects = _percentiles(study), []
    for (keys, scope), points in sorted(groups.items(), key=lambda group: bool(group[0][1])):
        effect = Effect(keys, scope, FITNESS if scope else PERCENTILE)
        for (algorithm, point), cells in points.items():
            pooled = np.concatenate([c.costs if scope else percentiles[c] for c in cells])
            found = quantiles(pooled, [0.25, 0.5, 0.75]) * (cells[0].sign if scope else 1)
            effect.quartiles.setdefault(algorithm, {})[point] = np.sort(found)
        effects.append(effect)
    return effects
