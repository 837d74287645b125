import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from evorun.problems.antenna import export
from evorun.problems.antenna.assessment import REPORTED, assess, confirmed, vswr_of
from evorun.problems.antenna.far_field import amplitudes, decibels, grid
from evorun.problems.antenna.geometry import gap_between, geometry_violation
from evorun.problems.antenna.solver import Mesh, Solver
from hypothesis import given
from hypothesis import strategies as st

from evorun.engine.scoring import score_point
from tests.helpers import experiment, results, summary, table, task_for

DIPOLE = Mesh(np.array([[[0, 0, -250.0], [0, 0, 250]]]), np.array([7]), 1.0, False, (0, 3))


def chain(*bends):
    points = np.array([(0, 0, 0), *bends], float)
    return np.stack([points[:-1], points[1:]], axis=1)


def mask_figure(mask, found, hand):
    """The range of gain that the mask covers, or its least, where nulls need only be deep."""
    theta, phi = np.array(list(found)).T
    gains = np.array([each[hand] for each in found.values()])
    seen = gains[mask.covers(SimpleNamespace(theta=theta, phi=phi))]
    return np.ptp(seen) if mask.varies_by else max(seen.min(), -15)


def by_nec2c(deck, folder):
    """For each band: the impedance, and the rows of theta, total gain and right-hand gain."""
    if not shutil.which("nec2c"):
        pytest.skip("nec2c is not installed")
    (folder / "in.nec").write_text(deck)
    subprocess.run(["nec2c", "-i", "in.nec", "-o", "out"], cwd=folder, check=True)
    for part in (folder / "out").read_text().split("ANTENNA INPUT PARAMETERS")[1:]:
        feed = re.findall(r"-?\d\.\d+E[-+]\d+", part)
        lines = [line.split() for line in part.split("RADIATION PATTERNS")[1].splitlines()]
        rows = [
            [float(v) for v in (w[0], w[1], w[4], *w[-4:])]
            for w in lines
            if len(w) in (11, 12) and re.fullmatch(r"[\d.]+", w[0])
        ]
        theta, phi, total, along, along_phase, across, across_phase = np.array(rows).T
        phase_winding = along * across * np.sin(np.radians(along_phase - across_phase))
        share = 0.5 + phase_winding / (along**2 + across**2 + 1e-30)
        yield (
            complex(float(feed[4]), float(feed[5])),
            by_direction(theta, phi, total, total + decibels(share) / 2),
        )


def by_direction(theta, phi, total, right):
    return {
        (t, p): {"total": a, "right": b}
        for t, p, a, b in zip(theta, phi, total, right, strict=True)
    }


def test_the_dipole_of_the_nec_manual():
    (currents,) = Solver().solve(DIPOLE, [299.8])
    assert currents.impedance == pytest.approx(82.698 + 46.306j, abs=0.02)
    directions = grid(False, 5, 5)
    found = amplitudes(DIPOLE, currents, 299.8, directions)
    assert decibels(found["vertical"]).max() == pytest.approx(2.15, abs=0.1)
    assert found["total"] ** 2 @ directions.shares == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("hand", "other", "sign"), [("right", "left", 1), ("left", "right", -1)])
def test_a_helix_radiates_its_own_hand(hand, other, sign):
    turns = np.linspace(0, 6, 73)
    coil = np.c_[
        160 * np.cos(2 * np.pi * turns), sign * 160 * np.sin(2 * np.pi * turns), 40 + 230 * turns
    ]
    wires = np.r_[[[coil[0] * (1, 1, 0), coil[0]]], np.stack([coil[:-1], coil[1:]], axis=1)]
    mesh = Mesh(wires, np.ones(len(wires), int), 2.0, True, (0, 0))
    found = amplitudes(mesh, Solver().solve(mesh, [299.8])[0], 299.8, grid(True, 5, 5))
    assert decibels(found[hand])[0] > max(7, decibels(found[other])[0] + 10)


def test_a_crash_or_a_refusal_costs_one_solve():
    solver = Solver()
    assert solver.solve(DIPOLE._replace(ends=0 * DIPOLE.ends), [300]) is None
    assert solver.solve(DIPOLE, [300])
    solver.child.kill()
    assert solver.solve(DIPOLE, [300]) is None
    assert solver.solve(DIPOLE, [300])


@given(st.lists(st.integers(-4, 4), min_size=12, max_size=12))
def test_the_gap_between_wires_is_the_least(numbers):
    one, other = np.array(numbers, float).reshape(2, 2, 3)
    near, far = (np.linspace(*wire, 200) for wire in (one, other))
    least = np.linalg.norm(near[:, None] - far, axis=2).min()
    assert least - 0.07 <= gap_between(one, other) <= least + 1e-9


def test_the_rules_of_shape():
    spec = experiment("problem=antenna").problem
    assert geometry_violation(spec, chain((0, 0, 5), (5, 0, 5), (5, 5, 9))) == 0
    faulty = {
        "crossing": chain((0, 0, 9), (5, 0, 9), (5, 0, 4), (-5, 0, 4)),
        "no length": chain((0, 0, 5), (0, 0, 5)),
        "folded back": chain((0, 0, 9), (1, 0, 3)),
        "grazing": chain((0, 0, 5), (9, 0, 0.3)),
        "too wide": chain((0, 0, 5), (90, 0, 5)),
    }
    assert [name for name, wires in faulty.items() if not geometry_violation(spec, wires) > 0] == []


def test_what_a_finer_mesh_disowns_is_not_confirmed():
    problem = experiment("problem=antenna problem.wires=5").problem
    shapes = map(problem.wires_at, task_for(problem.space).starting_batch(150).genomes)
    verdicts = [
        confirmed(problem.solver, problem, wires)
        for wires in shapes
        if not geometry_violation(problem, wires)
    ]
    assert 0 < verdicts.count(None) < len(verdicts)
    assert score_point(problem, problem.space.box.low).violation > 1000


@pytest.mark.parametrize(
    "words",
    [
        "problem.preset=st5",
        "problem.preset=yagi",
        "problem.preset=crooked_wire algorithm=gp algorithm.population=50",
    ],
)
def test_nec2c_gives_the_reported_figures(evorun, tmp_path, words):
    assert evorun(f"problem=antenna {words} termination.evaluations=400 output=run").status == 0
    assert evorun("verify run").status == 0
    deck, pattern = Path("run/best/antenna.nec").read_text(), table("run/best/pattern.csv")
    swept = {row["megahertz"]: row for row in table("run/best/vswr.csv")}
    doubled = re.sub(
        r"(GW \d+) (\d+)", lambda m: f"{m[1]} {2 * int(m[2]) - ('yagi' in words)}", deck
    ).replace("EX 0 2 8", "EX 0 2 15")
    bands, hand = (
        dict.fromkeys(row["megahertz"] for row in pattern),
        "total" if "yagi" in words else "right",
    )
    for megahertz, (ohms, found), (finer, finer_found) in zip(
        bands, list(by_nec2c(deck, tmp_path)), by_nec2c(doubled, tmp_path), strict=True
    ):
        assert ohms == pytest.approx(
            complex(float(swept[megahertz]["resistance"]), float(swept[megahertz]["reactance"])),
            rel=0.02,
        )
        assert vswr_of(finer, 50) == pytest.approx(vswr_of(ohms, 50), rel=0.1)
        for mask in experiment(f"problem=antenna {words}").problem.masks:
            own, other = (mask_figure(mask, each, hand) for each in (found, finer_found))
            assert own == pytest.approx(other, abs=0.5)
        for row in pattern:
            if row["megahertz"] == megahertz and float(row[f"{hand}_gain_db"]) > -10:
                assert found[float(row["theta"]), float(row["phi"])][hand] == pytest.approx(
                    float(row[f"{hand}_gain_db"]), abs=0.2
                )
    assert summary("run")["feasible"] == all(
        row["met"] == "True" for row in table("run/best/requirements.csv")
    )
    assert {path.stem for path in Path("run/best").glob("*.png")} == {"antenna", "pattern", "vswr"}


def test_a_run_too_short_for_a_sound_antenna_says_so(evorun):
    outcome = evorun("problem=antenna termination.evaluations=3 report=false")
    assert outcome.status == 1
    assert "larger budget" in outcome.err


def test_a_yagi_beats_the_reference_whatever_the_workers(evorun):
    words = "problem=antenna problem.preset=yagi termination.evaluations=1500 report=false"
    evorun(f"{words} workers=2 output=two")
    evorun(f"{words} workers=1 termination.evaluations=333 algorithm.horizon=1500 output=one")
    evorun("resume one termination.evaluations=1500")
    assert summary("two")["feasible"]
    assert results("one")[2] == results("two")[2]


def test_gain_and_match_as_two_objectives(evorun):
    evorun(
        "problem=antenna problem.preset=yagi problem.trade_off=true "
        "algorithm.population=20 termination.evaluations=300 output=run"
    )
    assert summary("run")["algorithm"] == "nsga2"
    assert len(table("run/best/front.csv")) > 1
    assert evorun("verify run").status == 0


def test_the_bend_table_by_hand():
    assert (
        export.bend_table(chain((0, 0, 5), (3, 0, 9))).splitlines()[2]
        == "2,1,0.0,0.0,5.0,3.0,0.0,9.0,5.0,36.9"
    )
    problem = experiment("problem=antenna").problem
    assert assess(
        problem.solver, problem, chain((0, 0, 8.5)), REPORTED
    ).average_gains == pytest.approx([1, 1], abs=0.03)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("problem.wire_radius=2", "at most 0.237 mm"),
        ("problem.preset=dish", "one of st5"),
        ("problem.ground=none", "needs ground=perfect"),
        ("problem.masks=[{theta:[91,99],at_least:0}]", "no direction"),
        ("problem.preset=yagi algorithm=gp", "needs problem.shape=bent"),
    ],
)
def test_bad_specifications_are_refused(evorun, words, cause):
    evorun(f"problem=antenna {words}").assert_refused(cause)


def test_without_pynec_one_line_says_how_to_get_it(evorun, monkeypatch):
    monkeypatch.setattr("evorun.problems.antenna.problem.find_spec", lambda _: None)
    evorun("problem=antenna").assert_refused(r"pip install '\.\[antenna\]'")
