"""Run folders that release 0.1.0 wrote open whole, and go on as they would have."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from evorun import load, registry
from evorun.analysis.models import read_model
from evorun.compiled.kernels import PROCESSOR
from evorun.records import migrations
from evorun.records.checkpoint import read_checkpoint, write_checkpoint
from evorun.records.migrations.step import Step
from tests.helpers import ROOT, record, summary, table

FIXTURES = ROOT / "tests" / "fixtures" / "format1"
# What the release itself wrote, when it resumed each of these runs to 500 evaluations.
CONTINUED = json.loads((FIXTURES / "continued.json").read_text())


def course_of(folder):
    rows = [row | {"seconds": None} for row in table(f"{folder}/generations.csv")]
    course = [rows, table(f"{folder}/improvements.csv"), record(f"{folder}/best/solution.json")]
    return hashlib.sha256(json.dumps(course).encode()).hexdigest()[:16]


@pytest.mark.parametrize("algorithm", CONTINUED["courses"])
def test_every_method_resumes(evorun, algorithm):
    assert algorithm in registry.config_files("algorithm")
    shutil.copytree(FIXTURES / "algorithms" / algorithm, "old")
    logged = table("old/improvements.csv")
    assert evorun("verify old").status == 0
    if Path("old/best/model.json").exists():
        names = read_model(Path("old/best/model.json")).table.names
        Path("rows.csv").write_text(",".join(names) + "\n" + ",".join("1" * len(names)))
        assert "prediction" in evorun("predict old rows.csv").out
    outcome = evorun("resume old termination.evaluations=500")
    assert (outcome.status, "unusable" in outcome.err) == (0, False)
    assert table("old/improvements.csv")[: len(logged)] == logged
    assert "Resumed at evaluation 203" in Path("old/run.log").read_text()
    # Another processor rounds sums differently.
    if CONTINUED["processor"] == PROCESSOR:
        assert course_of("old") == CONTINUED["courses"][algorithm]


def test_they_load_and_make_one_report(evorun):
    shutil.copytree(FIXTURES / "algorithms", "old")
    assert set(load("old").runs["algorithm"]) == set(CONTINUED["courses"])
    assert evorun("report old output=page").status == 0
    page = next(Path("page").rglob("index.html")).read_text()
    assert all(algorithm in page for algorithm in CONTINUED["courses"])


@pytest.mark.parametrize("algorithm", ["de", "sa", "nsga2", "memetic_gp"])
def test_a_changed_method_goes_on_from_its_population(evorun, monkeypatch, algorithm):
    changed = Step(algorithm, {"^ask": "gone"}, changes_method=True)
    monkeypatch.setitem(migrations.STEPS, 1, [*migrations.STEPS[1], changed])
    shutil.copytree(FIXTURES / "algorithms" / algorithm, "old")
    logged, before = table("old/generations.csv")[:-1], summary("old")
    assert "saved population" in evorun("resume old termination.evaluations=400").err
    assert table("old/generations.csv")[: len(logged)] == logged
    gain = (before["best_fitness"] - summary("old")["best_fitness"]) * (-1) ** (
        algorithm == "nsga2"
    )
    assert (summary("old")["evaluations"], gain >= 0) == (400, True)
    assert "saved population" not in evorun("resume old termination.evaluations=450").err
    assert evorun("verify old").status == 0


def test_a_checkpoint_of_a_later_version_is_refused(evorun):
    shutil.copytree(FIXTURES / "algorithms" / "de", "old")
    checkpoint = read_checkpoint(path := Path("old/checkpoint.npz"))
    write_checkpoint(path, type(checkpoint)(**vars(checkpoint) | {"layout": 99}))
    before = summary("old")
    evorun("resume old termination.evaluations=400").assert_refused("later version")
    assert summary("old") == before
