"""The radiation of the currents that NEC found. NEC's own sum takes longer than its solve."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from evorun.problems.antenna.solver import Currents, Mesh

from evorun.compiled import Array, summing_kernel
from evorun.compiled.blockwise import cos, sin

# NEC-2's own figures.
LIGHT_SPEED, SPACE_IMPEDANCE = 299_800.0, 376.73
FAINTEST = 1e-5


class Directions(NamedTuple):
    """A grid, by theta from the zenith and then by phi, in degrees."""

    theta: Array
    phi: Array
    # By axis, then by direction: the unit vectors outwards, along theta and along phi.
    outward: Array
    along_theta: Array
    along_phi: Array
    # Each one's share of the sphere.
    shares: Array


@cache
def grid(grounded: bool, theta_step: int, phi_step: int) -> Directions:
    rings = np.arange(0, (90 if grounded else 180) + 1, theta_step)
    theta, phi = (
        each.ravel() for each in np.meshgrid(rings, np.arange(0, 360, phi_step), indexing="ij")
    )
    t, p, half = np.radians(theta), np.radians(phi), np.radians(theta_step / 2)
    bands = np.cos(np.maximum(t - half, 0)) - np.cos(np.minimum(t + half, t.max()))
    return Directions(
        theta,
        phi,
        np.array([np.sin(t) * np.cos(p), np.sin(t) * np.sin(p), np.cos(t)], np.float32),
        np.array([np.cos(t) * np.cos(p), np.cos(t) * np.sin(p), -np.sin(t)]),
        np.array([-np.sin(p), np.cos(p), 0 * p]),
        bands * phi_step / 720,
    )


@summing_kernel
def _add_wire(
    start: Array, step: Array, amperes: Array, outward: Array, sums: Array, field: Array
) -> None:
    """Places are in radians of phase. A current is constant along its segment."""
    x, y, z, real, imaginary, number = (
        outward[0],
        outward[1],
        outward[2],
        sums[0],
        sums[1],
        np.float32,
    )
    sums.fill(0)
    for segment in range(len(amperes)):
        a, b = number(amperes[segment].real), number(amperes[segment].imag)
        at_x, at_y = (
            number(start[0] + (segment + 0.5) * step[0]),
            number(start[1] + (segment + 0.5) * step[1]),
        )
        at_z = number(start[2] + (segment + 0.5) * step[2])
        for i in range(len(x)):
            phase = x[i] * at_x + y[i] * at_y + z[i] * at_z
            cosine, sine = cos(phase), sin(phase)
            real[i] += a * cosine - b * sine
            imaginary[i] += a * sine + b * cosine
    for axis in range(3):
        for i in range(len(x)):
            field[axis, i] += step[axis] * complex(real[i], imaginary[i])


@summing_kernel
def _radiate(
    ends: Array, segments: Array, amperes: Array, grounded: bool, outward: Array, field: Array
) -> None:
    sums, first = np.empty((2, outward.shape[1]), np.float32), 0
    start, step = np.empty(3), np.empty(3)
    for wire in range(len(ends)):
        own = amperes[first : first + segments[wire]]
        for image in range(1 + grounded):
            for axis in range(3):
                mirror = -1.0 if image and axis == 2 else 1.0
                start[axis] = mirror * ends[wire, 0, axis]
                step[axis] = mirror * (ends[wire, 1, axis] - ends[wire, 0, axis]) / segments[wire]
            _add_wire(start, step, -own if image else own, outward, sums, field)
        first += segments[wire]


def amplitudes(
    mesh: Mesh, currents: Currents, megahertz: float, directions: Directions
) -> dict[str, Array]:
    """By polarisation: the field, whose squared size is the gain over an isotropic source.

    The circular ones have a phase that is continuous through the zenith.
    """
    field = np.zeros(directions.outward.shape, complex)
    ends = mesh.ends * (2 * math.pi * megahertz / LIGHT_SPEED)
    _radiate(ends, mesh.segments, currents.amperes, mesh.grounded, directions.outward, field)
    field *= math.sqrt(SPACE_IMPEDANCE / (4 * math.pi * (1 / currents.impedance).real))
    vertical, horizontal = (
        (field * directions.along_theta).sum(0),
        (field * directions.along_phi).sum(0),
    )
    turn = (directions.along_phi[1] - 1j * directions.along_phi[0]) / math.sqrt(2)
    return {
        "vertical": vertical,
        "horizontal": horizontal,
        "right": (vertical + 1j * horizontal) * turn,
        "left": (vertical - 1j * horizontal) * turn.conj(),
        "total": np.hypot(abs(vertical), abs(horizontal)),
    }


def decibels(amplitude: Array) -> Array:
    return np.asarray(20 * np.log10(np.maximum(abs(amplitude), FAINTEST)))
