"""An antenna's files: its NEC deck, its bends, its margins, and the tables behind its pictures."""

import numpy as np
from evorun.problems.antenna.assessment import DEGREES, REPORTED, Assessment, vswr_of
from evorun.problems.antenna.geometry import mesh_of
from evorun.problems.antenna.solver import Solver
from evorun.problems.antenna.specification import Specification

from evorun.compiled import Array
from evorun.records.files import csv_text

SWEPT_FREQUENCIES, SWEEP_BEYOND = 41, 0.06


def deck(spec: Specification, wires: Array) -> str:
    mesh = mesh_of(spec, wires, REPORTED)
    cards = ["CM Evolved by evorun. GS scales the millimetres below to metres.", "CE"]
    for tag, (ends, count) in enumerate(zip(wires + 0.0, mesh.segments, strict=True), start=1):
        cards.append(
            f"GW {tag} {count} {' '.join(f'{v:.10g}' for v in ends.ravel())} {mesh.radius:.10g}"
        )
    cards += ["GS 0 0 0.001", f"GE {int(mesh.grounded)}", "EK", *["GN 1"] * mesh.grounded]
    cards.append(f"EX 0 {mesh.feed[0] + 1} {mesh.feed[1] + 1} 0 1.0 0.0")
    rings = (90 if mesh.grounded else 180) // DEGREES + 1
    for megahertz in spec.frequencies:
        cards += [
            f"FR 0 1 0 0 {megahertz:.10g} 0",
            f"RP 0 {rings} {360 // DEGREES + 1} 1001 0 0 {DEGREES} {DEGREES}",
        ]
    return "\n".join([*cards, "EN", ""])


def bend_table(wires: Array) -> str:
    """A wire follows the one that ends where it starts, and turns from it by the bend."""
    steps = wires[:, 1] - wires[:, 0]
    lengths, rows = np.linalg.norm(steps, axis=1), []
    for at, ends in enumerate(wires + 0.0):
        follows = bend = None
        for before in np.flatnonzero((wires[:at, 1] == ends[0]).all(axis=1)):
            cosine = steps[at] @ steps[before] / (lengths[at] * lengths[before])
            follows, bend = int(before) + 1, np.degrees(np.arccos(cosine.clip(-1, 1))).round(1)
        rows.append([at + 1, follows, *ends.ravel().tolist(), lengths[at].round(3), bend])
    places = [f"{end}_{axis}_mm" for end in ("from", "to") for axis in "xyz"]
    return csv_text([["wire", "follows", *places, "length_mm", "bend_degrees"], *rows])


def requirement_table(found: Assessment) -> str:
    rows = [
        [
            each.megahertz,
            each.name,
            each.limit,
            round(each.value, 4),
            round(each.margin, 4),
            each.margin >= 0,
        ]
        for each in found.requirements
    ]
    return csv_text([["megahertz", "requirement", "limit", "value", "margin", "met"], *rows])


def pattern_table(found: Assessment) -> str:
    directions, spec = found.directions, found.spec
    floor, ceiling = np.full((2, len(directions.theta)), np.nan)
    for mask in spec.masks:
        covered = mask.covers(directions)
        floor[covered] = np.fmax(floor[covered], np.nan if mask.at_least is None else mask.at_least)
        ceiling[covered] = np.fmin(
            ceiling[covered], np.nan if mask.at_most is None else mask.at_most
        )
    rows = [
        [megahertz, *("" if np.isnan(value) else value for value in row)]
        for megahertz, pattern in zip(spec.frequencies, found.patterns, strict=True)
        for row in np.c_[
            directions.theta, directions.phi, pattern.round(3), floor, ceiling
        ].tolist()
    ]
    return csv_text(
        [
            ["megahertz", "theta", "phi", f"{spec.polarisation}_gain_db", "at_least", "at_most"],
            *rows,
        ]
    )


def sweep_table(solver: Solver, spec: Specification, wires: Array) -> str:
    low, high = (
        min(spec.frequencies) * (1 - SWEEP_BEYOND),
        max(spec.frequencies) * (1 + SWEEP_BEYOND),
    )
    frequencies = sorted({*np.linspace(low, high, SWEPT_FREQUENCIES).tolist(), *spec.frequencies})
    limits, solved = (
        {band.megahertz: band.vswr for band in spec.bands},
        solver.solve(mesh_of(spec, wires, REPORTED), frequencies),
    )
    rows = [
        [megahertz, ohms.real, ohms.imag, vswr_of(ohms, spec.impedance), limits.get(megahertz)]
        for megahertz, (ohms, _) in zip(frequencies, solved or [], strict=False)
    ]
    return csv_text([["megahertz", "resistance", "reactance", "vswr", "limit"], *rows])
