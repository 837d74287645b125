"""From a design to its wires, NEC's rules for them, and their meshes."""

import math

import numpy as np
from evorun.problems.antenna.solver import Mesh
from evorun.problems.antenna.specification import Specification

from evorun.compiled import Array, inline, kernel
from evorun.encodings.reals import Reals

SHORTEST_SEGMENT_SHARE = 0.75
SPACING_RADII, SPACING_WAVELENGTHS = 6, 1 / 30
SHARPEST_BEND_DEGREES = 45
MAX_SEGMENTS = 400
DECIMALS = 3
# A Yagi's elements, and the gaps between them, in wavelengths.
ELEMENT_LENGTHS, ELEMENT_GAPS = (0.35, 0.56), (0.05, 0.45)
DRIVEN_ELEMENT = 1
# No bend is sought further than this many wavelengths from the feed, whatever the size limits.
REACH = 0.3, 0.5


def spacing(spec: Specification) -> float:
    return max(SPACING_RADII * spec.wire_radius, SPACING_WAVELENGTHS * spec.wavelength)


def design_space(spec: Specification) -> Reals:
    """The feed's height and each further bend; or the elements' lengths and then their gaps."""
    longest = spec.wavelength * max(spec.frequencies) / min(spec.frequencies)
    if spec.shape == "yagi":
        low, high = (
            longest * np.repeat([ELEMENT_LENGTHS, ELEMENT_GAPS], [spec.wires, spec.wires - 1], 0).T
        )
        return Reals.between(low, high, len(low))
    side, top = min(spec.width / 2, REACH[0] * longest), min(spec.height, REACH[1] * longest)
    low = [SHORTEST_SEGMENT_SHARE * spec.segment, *[-side, -side, spacing(spec)] * (spec.wires - 1)]
    return Reals.between(low, [top, *[side, side, top] * (spec.wires - 1)], len(low))


def wires_of(spec: Specification, point: Array) -> Array:
    """By wire, its two ends. A Yagi's elements lie along y, and it points along x."""
    if spec.shape == "yagi":
        lengths, places = point[: spec.wires], np.r_[0, point[spec.wires :].cumsum()]
        ends = [np.c_[places, side * lengths, 0 * places] for side in (-0.5, 0.5)]
        return np.stack(ends, axis=1).round(DECIMALS)
    bends = np.r_[0, 0, 0, 0, 0, point].reshape(-1, 3).round(DECIMALS)
    return np.stack([bends[:-1], bends[1:]], axis=1)


@inline
def _inner(a: Array, b: Array, c: Array, d: Array) -> float:
    """(b - a) . (d - c)"""
    return float(
        (b[0] - a[0]) * (d[0] - c[0])
        + (b[1] - a[1]) * (d[1] - c[1])
        + (b[2] - a[2]) * (d[2] - c[2])
    )


@kernel
def gap_between(one: Array, other: Array) -> float:
    """The least distance between two straight wires."""
    p, q, r, s = one[0], one[1], other[0], other[1]
    own, cross, theirs = _inner(p, q, p, q), _inner(p, q, r, s), _inner(r, s, r, s)
    along_one, along_other = _inner(p, q, r, p), _inner(r, s, r, p)
    skew = own * theirs - cross**2
    u = (
        min(max((cross * along_other - along_one * theirs) / skew, 0.0), 1.0)
        if skew > 1e-12 * own * theirs
        else 0.0
    )
    v = min(max((cross * u + along_other) / theirs, 0.0), 1.0) if theirs else 0.0
    u = min(max((cross * v - along_one) / own, 0.0), 1.0) if own else 0.0
    total = 0.0
    for axis in range(3):
        total += (p[axis] + u * (q[axis] - p[axis]) - r[axis] - v * (s[axis] - r[axis])) ** 2
    return math.sqrt(total)


@kernel
def _wire_violation(wires: Array, shortest: float, least_gap: float) -> float:
    total = 0.0
    for at, wire in enumerate(wires):
        length = math.sqrt(_inner(wire[0], wire[1], wire[0], wire[1]))
        total += max(0.0, 1.0 - length / shortest)
        for other in wires[:at]:
            follows, is_sibling = (
                _inner(other[1], wire[0], other[1], wire[0]) == 0,
                _inner(other[0], wire[0], other[0], wire[0]) == 0,
            )
            if follows or is_sibling:
                lengths = length * math.sqrt(_inner(other[0], other[1], other[0], other[1])) + 1e-30
                closing = (
                    _inner(wire[0], wire[1], other[0], other[1])
                    / lengths
                    * (-1.0 if follows else 1.0)
                )
                total += max(0.0, closing - math.cos(math.radians(SHARPEST_BEND_DEGREES)))
            else:
                total += max(0.0, 1.0 - gap_between(wire, other) / least_gap)
    return total


def _segments(spec: Specification, wires: Array) -> Array:
    lengths = np.linalg.norm(wires[:, 1] - wires[:, 0], axis=1)
    return np.asarray(np.maximum(1, np.rint(lengths / spec.segment)), np.int64)


def geometry_violation(spec: Specification, wires: Array) -> float:
    """How far it is outside its size limits and NEC's rules. 0 if it is inside."""
    total = _wire_violation(wires, 0.999 * SHORTEST_SEGMENT_SHARE * spec.segment, spacing(spec))
    total += max(0.0, _segments(spec, wires).sum() / MAX_SEGMENTS - 1)
    if spec.shape == "yagi":
        sizes = np.ptp(wires[..., :2].reshape(-1, 2), axis=0) / [spec.height, spec.width]
        return float(total + np.maximum(sizes - 1, 0).sum())
    tips = wires[:, 1]
    sizes = np.c_[2 * np.hypot(tips[:, 0], tips[:, 1]) / spec.width, tips[:, 2] / spec.height]
    return float(
        total
        + np.maximum(sizes - 1, 0).sum()
        + np.maximum(0.999 - tips[:, 2] / spacing(spec), 0).sum()
    )


def mesh_of(spec: Specification, wires: Array, refinement: int) -> Mesh:
    if spec.shape == "bent":
        return Mesh(wires, refinement * _segments(spec, wires), spec.wire_radius, True, (0, 0))
    # An odd count puts a segment in the middle. One count for all keeps the mesh from jumping.
    count = refinement * round(spec.wavelength / 2 / spec.segment) | 1
    return Mesh(
        wires, np.full(len(wires), count), spec.wire_radius, False, (DRIVEN_ELEMENT, count // 2)
    )
