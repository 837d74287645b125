"""An antenna's figures on one mesh, against each requirement."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from evorun.problems.antenna.far_field import Directions, decibels, gains, grid
from evorun.problems.antenna.geometry import mesh_of
from evorun.problems.antenna.solver import Solver
from evorun.problems.antenna.specification import Specification

from evorun.compiled import Array

SEARCH, REPORTED, CHECKING = 1, 2, 4
DEGREES = 5
# A margin of VSWR counts as this many decibels for each unit of the reflection coefficient.
DECIBELS_PER_REFLECTION = 20
# A lossless antenna radiates what it is fed. A model in which it does not is wrong by this share.
MOST_LOST_OR_GAINED = 0.05
# How far the reported mesh and the one with twice its segments may differ.
GAIN_AGREEMENT, VSWR_AGREEMENT = 0.4, 0.08
# A null deeper than this need only be deep on both meshes.
DEEP_NULL = -15.0


class Requirement(NamedTuple):
    megahertz: float
    name: str
    limit: float
    value: float
    # Positive if it is met: in the value's own unit, and for each direction in decibels.
    margin: float
    leeways: Array


def vswr_of(impedance: complex, reference: float) -> float:
    reflection = min(abs((impedance - reference) / (impedance + reference)), 1 - 1e-9)
    return (1 + reflection) / (1 - reflection)


def _reflection(vswr: float) -> float:
    return (vswr - 1) / (vswr + 1)


@dataclass(frozen=True)
class Assessment:
    spec: Specification
    directions: Directions
    # By band.
    impedances: list[complex]
    patterns: list[Array]
    average_gains: list[float]

    def _requirements(self) -> Iterator[Requirement]:
        for band, impedance, pattern in zip(
            self.spec.bands, self.impedances, self.patterns, strict=True
        ):
            if band.vswr:
                vswr = vswr_of(impedance, self.spec.impedance)
                leeway = DECIBELS_PER_REFLECTION * (_reflection(band.vswr) - _reflection(vswr))
                yield Requirement(
                    band.megahertz, "VSWR", band.vswr, vswr, band.vswr - vswr, np.array([leeway])
                )
            for mask in self.spec.masks:
                seen = pattern[mask.covers(self.directions)]
                low, high = seen.min(), seen.max()
                asked = (
                    ("least gain", mask.at_least, low, seen - (mask.at_least or 0)),
                    ("greatest gain", mask.at_most, high, (mask.at_most or 0) - seen),
                    (
                        "range of gain",
                        mask.varies_by,
                        high - low,
                        (mask.varies_by or 0) - 2 * abs(seen - (high + low) / 2),
                    ),
                )
                for name, limit, value, leeways in asked:
                    if limit is not None:
                        yield Requirement(
                            band.megahertz,
                            f"{name}, {mask}",
                            limit,
                            float(value),
                            float(leeways.min()),
                            leeways,
                        )

    @property
    def requirements(self) -> list[Requirement]:
        return list(self._requirements())

    @property
    def unsoundness(self) -> float:
        """By the average-gain test."""
        return sum(max(0.0, abs(gain - 1) - MOST_LOST_OR_GAINED) for gain in self.average_gains)

    def agrees_with(self, finer: "Assessment") -> bool:
        vswrs = [
            [vswr_of(z, self.spec.impedance) for z in each.impedances] for each in (self, finer)
        ]
        return np.allclose(*vswrs, rtol=VSWR_AGREEMENT, atol=0) and all(
            abs(max(own.value, DEEP_NULL) - max(other.value, DEEP_NULL)) <= GAIN_AGREEMENT
            for own, other in zip(self.requirements, finer.requirements, strict=True)
            if own.name != "VSWR"
        )


def search_grid(spec: Specification) -> Directions:
    """Coarser round the axis, where that leaves every mask its edges."""
    edges = [edge for mask in spec.masks for edge in mask.phi]
    return grid(spec.grounded, DEGREES, DEGREES if any(edge % 10 for edge in edges) else 10)


def assess(solver: Solver, spec: Specification, wires: Array, fineness: int) -> Assessment | None:
    mesh = mesh_of(spec, wires, fineness)
    solved = solver.solve(mesh, spec.frequencies)
    if not solved or not all(0 < each.impedance.real < np.inf for each in solved):
        return None
    directions = search_grid(spec) if fineness == SEARCH else grid(spec.grounded, DEGREES, DEGREES)
    found = [gains(mesh, *pair, directions) for pair in zip(solved, spec.frequencies, strict=True)]
    return Assessment(
        spec,
        directions,
        [each.impedance for each in solved],
        [decibels(each[spec.polarisation]) for each in found],
        [float(each["total"] @ directions.shares) for each in found],
    )


def confirmed(solver: Solver, spec: Specification, wires: Array) -> Assessment | None:
    """On the reported mesh, if that is sound and a finer one agrees with it."""
    reported = assess(solver, spec, wires, REPORTED)
    if reported is None or reported.unsoundness:
        return None
    finer = assess(solver, spec, wires, CHECKING)
    return reported if finer and reported.agrees_with(finer) else None


def worst_margin(requirements: list[Requirement]) -> float:
    return min((float(each.leeways.min()) for each in requirements), default=0.0)


def soft_margin(requirements: list[Requirement]) -> float:
    """The worst margin with its corners rounded off, so that a search can see past them."""
    worst = worst_margin(requirements)
    sharpness = 1 / max(0.1, -worst / 3)
    weight = np.mean([np.exp(sharpness * (worst - each.leeways)).mean() for each in requirements])
    return float(worst - np.log(weight) / sharpness)
