"""An antenna's figures on one mesh, against each requirement."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from evorun.problems.antenna.far_field import FAINTEST, Directions, amplitudes, decibels, grid
from evorun.problems.antenna.geometry import mesh_of
from evorun.problems.antenna.solver import Solver
from evorun.problems.antenna.specification import Specification

from evorun.compiled import Array

SEARCH, REPORTED, CHECKING = 1, 2, 4
DEGREES = 5
# A margin of VSWR counts as this many decibels for each unit of the reflection coefficient.
DECIBELS_PER_REFLECTION = 20
# A lossless antenna radiates what it is fed. A model in which it does not is wrong by this share.
AVERAGE_GAIN_TOLERANCE = 0.05
# How far the reported mesh and the one with twice its segments may differ.
GAIN_AGREEMENT, VSWR_AGREEMENT = 0.4, 0.08
# A null deeper than this need only be deep on both meshes.
DEEP_NULL = -15.0
# Of the smoothed margin, in decibels.
NEPER, AIM, WINDING_COST = 8.686, 0.5, 5.0
SHARPNESS, WORST_SHARE = 4, 0.2
MATCH = "VSWR"


class Requirement(NamedTuple):
    """One limit on VSWR or gain at one frequency, with the value that an antenna has."""

    megahertz: float
    name: str
    limit: float
    value: float
    # Positive if it is met: in the value's own unit, and for each direction in decibels.
    margin: float
    margins_db: Array

    @property
    def is_match(self) -> bool:
        return self.name == MATCH


def vswr_of(impedance: complex, reference: float) -> float:
    reflection = min(abs((impedance - reference) / (impedance + reference)), 1 - 1e-9)
    return (1 + reflection) / (1 - reflection)


def _reflection(vswr: float) -> float:
    return (vswr - 1) / (vswr + 1)


@dataclass(frozen=True)
class Assessment:
    """An antenna's impedances and far fields on one mesh."""

    spec: Specification
    directions: Directions
    # By band.
    impedances: list[complex]
    fields: list[Array]
    average_gains: list[float]

    @property
    def patterns(self) -> list[Array]:
        return list(map(decibels, self.fields))

    @property
    def phase_winding(self) -> float:
        """How far the phase is from constant round each ring of the masks, from 0 to 1.

        A circular field whose phase winds round a ring has a null inside it. A search for gain only
        narrows such a null, and so must be led to shapes that have none.
        """
        theta, masks = self.directions.theta, [m for m in self.spec.masks if m.at_most is None]
        if self.spec.polarisation not in ("right", "left") or not any(
            m.theta[0] == 0 for m in masks
        ):
            return 0.0
        covered = np.logical_or.reduce([mask.covers(self.directions) for mask in masks])
        by_ring = (len(self.fields), -1, np.count_nonzero(theta == 0))
        rings = np.reshape(self.fields, by_ring)[:, covered.reshape(by_ring[1:]).all(axis=1)]
        return (
            float(np.mean(1 - abs(rings.sum(axis=2)) / (abs(rings).sum(axis=2) + FAINTEST)))
            if rings.size
            else 0.0
        )

    def _requirements(self) -> Iterator[Requirement]:
        for band, impedance, pattern in zip(
            self.spec.bands, self.impedances, self.patterns, strict=True
        ):
            if band.vswr:
                vswr = vswr_of(impedance, self.spec.impedance)
                margin_db = DECIBELS_PER_REFLECTION * (_reflection(band.vswr) - _reflection(vswr))
                yield Requirement(
                    band.megahertz, MATCH, band.vswr, vswr, band.vswr - vswr, np.array([margin_db])
                )
            for mask in self.spec.masks:
                seen = pattern[mask.covers(self.directions)]
                low, high = seen.min(), seen.max()
                # A null must not drag down the level that the other directions are held to.
                usual = np.median(seen) - mask.varies_by / 2 if mask.varies_by else low
                middle = max((high + low) / 2, usual)
                asked = (
                    ("least gain", mask.at_least, low, seen - (mask.at_least or 0)),
                    ("greatest gain", mask.at_most, high, (mask.at_most or 0) - seen),
                    (
                        "range of gain",
                        mask.varies_by,
                        high - low,
                        (mask.varies_by or 0) - 2 * abs(seen - middle),
                    ),
                )
                for name, limit, value, margins_db in asked:
                    if limit is not None:
                        margin = value - limit if name == "least gain" else limit - value
                        yield Requirement(
                            band.megahertz,
                            f"{name}, {mask}",
                            limit,
                            float(value),
                            float(margin),
                            margins_db,
                        )

    @cached_property
    def requirements(self) -> list[Requirement]:
        return list(self._requirements())

    @property
    def average_gain_violation(self) -> float:
        """By how much the model fails NEC's average gain test."""
        return sum(max(0.0, abs(gain - 1) - AVERAGE_GAIN_TOLERANCE) for gain in self.average_gains)

    def agrees_with(self, finer: "Assessment") -> bool:
        vswrs = [
            [vswr_of(z, self.spec.impedance) for z in each.impedances] for each in (self, finer)
        ]
        return np.allclose(vswrs[0], vswrs[1], rtol=VSWR_AGREEMENT, atol=0) and all(
            abs(max(own.value, DEEP_NULL) - max(other.value, DEEP_NULL)) <= GAIN_AGREEMENT
            for own, other in zip(self.requirements, finer.requirements, strict=True)
            if not own.is_match
        )


def search_grid(spec: Specification) -> Directions:
    """Coarser round the axis, where that leaves every mask its edges."""
    edges = [edge for mask in spec.masks for edge in mask.phi]
    return grid(spec.grounded, DEGREES, DEGREES if any(edge % 10 for edge in edges) else 10)


def assess(solver: Solver, spec: Specification, wires: Array, refinement: int) -> Assessment | None:
    mesh = mesh_of(spec, wires, refinement)
    solved = solver.solve(mesh, spec.frequencies)
    if not solved or not all(0 < each.impedance.real < np.inf for each in solved):
        return None
    directions = (
        search_grid(spec) if refinement == SEARCH else grid(spec.grounded, DEGREES, DEGREES)
    )
    found = [
        amplitudes(mesh, *pair, directions) for pair in zip(solved, spec.frequencies, strict=True)
    ]
    return Assessment(
        spec,
        directions,
        [each.impedance for each in solved],
        [each[spec.polarisation] for each in found],
        [float(each["total"] ** 2 @ directions.shares) for each in found],
    )


def confirmed(solver: Solver, spec: Specification, wires: Array) -> Assessment | None:
    """On the reported mesh, if that passes the average gain test and a finer one agrees with it."""
    reported = assess(solver, spec, wires, REPORTED)
    if reported is None or reported.average_gain_violation:
        return None
    finer = assess(solver, spec, wires, CHECKING)
    return reported if finer and reported.agrees_with(finer) else None


def worst_margin(requirements: list[Requirement]) -> float:
    return min(float(each.margins_db[0]) if each.is_match else each.margin for each in requirements)


def smoothed_margin(found: Assessment) -> float:
    """What the search raises: a smooth stand-in for the worst margin, which a null cannot swamp."""
    requirements = found.requirements
    worst, powers = worst_margin(requirements), []
    for each in requirements:
        # In amplitude, the deepest null is only so far short.
        margins_db = (
            each.margins_db / 2 if each.is_match else NEPER * np.expm1(each.margins_db / NEPER)
        )
        powers.append(np.mean(np.maximum(AIM - margins_db, 0) ** SHARPNESS))
    nulled = min(max((-worst - 2) / 6, 0), 1)
    score = AIM - np.mean(powers) ** (1 / SHARPNESS) + WORST_SHARE * max(worst, -3)
    # In coarse steps, so that a search restarts and does not polish what no mesh resolves.
    return round(float(score - WINDING_COST * nulled * found.phase_winding), 2)
