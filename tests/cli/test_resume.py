import shutil
import signal
import time
from pathlib import Path

import pytest

from evorun.config import saved
from evorun.inputs.yaml_file import parse_yaml
from evorun.records.checkpoint import read_checkpoint, write_checkpoint
from tests.helpers import ROOT, in_new_process, results, summary, table, under_way

SHORT = "problem=onemax problem.bits=30 algorithm.population=20 algorithm.horizon=300 report=false"


def interrupt(words, folder, awaited, number):
    """Start the command, and send it a signal once it has written a file."""
    with under_way(words, folder, awaited) as process:
        time.sleep(0.15)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    return process.returncode


@pytest.mark.parametrize(
    ("number", "awaited", "status"),
    [
        (signal.SIGINT, "generations.csv", 130),
        (signal.SIGTERM, "checkpoint.npz", 143),
        (signal.SIGKILL, "generations.csv", -9),
        (signal.SIGKILL, "checkpoint.npz", -9),
    ],
)
def test_a_stopped_run_continues_bit_for_bit(tmp_path, number, awaited, status):
    words = "problem=onemax problem.bits=20000 algorithm.horizon=1 report=false"
    endless = f"{words} termination.evaluations=1e12 output=cut"
    assert interrupt(endless, tmp_path, f"cut/{awaited}", number) == status
    assert summary(tmp_path / "cut")["status"] == ("running" if status < 0 else "interrupted")
    logged = (tmp_path / "cut/generations.csv").read_text().count("\n")
    budget = f"termination.evaluations={100 * logged + 5050}"
    assert in_new_process(f"resume cut {budget}", tmp_path).status == 0
    in_new_process(f"{words} {budget} output=whole", tmp_path)
    assert results(tmp_path / "cut") == results(tmp_path / "whole")


@pytest.fixture
def extended(evorun):
    """A run made in two steps, so that it has two checkpoints, and its twin made in one."""
    evorun(f"{SHORT} termination.generations=15 output=whole")
    evorun(f"{SHORT} termination.generations=5 output=run")
    evorun("resume run termination.generations=10")


@pytest.mark.usefixtures("extended")
@pytest.mark.parametrize(
    "damaged", [["checkpoint.npz"], ["checkpoint.npz", "checkpoint.previous.npz"], ["schemata.csv"]]
)
def test_damage_falls_back_and_says_so(evorun, damaged):
    for name in damaged:
        Path("run", name).write_bytes(Path("run", name).read_bytes()[:900])
    outcome = evorun("resume run termination.generations=15")
    assert (outcome.status, "checkpoint.npz is unusable" in outcome.err) == (0, True)
    assert results("run") == results("whole")


@pytest.mark.usefixtures("extended")
def test_a_new_kind_of_budget_lifts_the_spent_one(evorun):
    evorun("resume run termination.evaluations=300")
    assert results("run")[0] == results("whole")[0]


@pytest.mark.usefixtures("extended")
def test_a_finished_run_is_left_alone(evorun):
    before = Path("run/summary.json").read_text()
    outcome = evorun("resume run")
    assert (outcome.status, "Nothing is left to run" in outcome.err) == (0, True)
    assert Path("run/summary.json").read_text() == before


@pytest.mark.usefixtures("extended")
def test_only_the_same_run_can_be_resumed(evorun):
    before = results("run")
    evorun("resume run problem.bits=31").assert_refused("problem.bits cannot change")
    evorun("resume run termination.generations=3").assert_refused("less than the 10")
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("size: 3", "size: 4"))
    evorun("resume run termination.generations=20").assert_refused("selection.size has changed")
    evorun("resume .").assert_refused("not a run folder")
    assert results("run") == before


def test_a_study_parses_one_config_for_all_its_seeds_but_sees_an_edit(evorun, monkeypatch):
    evorun(f"{SHORT} termination.generations=2 seed=7 repeats=3 output=s")
    parsed = []
    monkeypatch.setattr(saved, "parse_yaml", lambda *a: parsed.append(a) or parse_yaml(*a))
    for generations in (3, 4):
        assert evorun(f"resume s termination.generations={generations}").status == 0
    assert len(parsed) == 2
    assert [row["seed"] for row in table("s/runs.csv")] == ["7", "8", "9"]
    (config,) = Path("s").glob("*seed8/config.yaml")
    config.write_text("seed: 8\n" + config.read_text().replace("seed: 8\n", ""))
    assert evorun("resume s termination.generations=5").status == 0
    config.write_text(config.read_text().replace("seed: 8", "seed: 18"))
    evorun("resume s termination.generations=6").assert_refused("seed has changed")


def test_a_changed_input_is_refused(evorun):
    Path("stops").write_text("0 0\n3 0\n3 4\n0 4")
    evorun("problem=tsp problem.file=stops termination.evaluations=9 report=false output=run")
    Path("stops").write_text("0 0\n3 0\n3 4\n0 5")
    evorun("resume run termination.evaluations=99").assert_refused("problem.file has changed")


def test_a_report_never_goes_stale(evorun):
    evorun("problem=sphere termination.evaluations=500 output=run")
    evorun("resume run termination.evaluations=900 report=false")
    assert "900 evaluations" in Path("run/report/index.html").read_text()


def test_a_full_disk_loses_nothing(evorun, extended, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr("evorun.records.folder.write_checkpoint", full)
        outcome = evorun("resume run termination.generations=15")
    assert (outcome.status, "No space left" in outcome.err) == (1, True)
    assert evorun("resume run").status == 0
    assert results("run") == results("whole")


@pytest.mark.parametrize("study", ["bits", "reals", "tours", "models"])
def test_run_folders_of_format_1_open_whole(evorun, study):
    shutil.copytree(ROOT / "tests" / "fixtures" / "format1" / study, "old")
    assert evorun("verify old").status == 0
    assert evorun("report old").status == 0
    outcome = evorun("resume old termination.evaluations=90")
    assert (outcome.status, "unusable" in outcome.err) == (0, False)
    for row in table("old/runs.csv"):
        assert row["evaluations"] == "90"
        assert "Resumed at evaluation 25" in Path("old", row["run"], "run.log").read_text()


@pytest.mark.parametrize(
    ("run", "file"),
    [
        ("regression", "sales.csv"),
        ("classification", "sales.csv"),
        ("series", "levels.csv"),
        ("countdown", "countdown.csv"),
        ("stops", "stops.txt"),
    ],
)
def test_runs_of_format_1_keep_the_inputs_that_they_had(evorun, run, file):
    """Today these files give other inputs, other windows, or a refusal."""
    shutil.copytree(ROOT / "tests" / "fixtures" / "format1" / "files", ".", dirs_exist_ok=True)
    logged = table(f"{run}/improvements.csv")
    assert evorun(f"verify {run} problem.file={file}").status == 0
    assert evorun(f"report {run}").status == 0
    assert run == "stops" or evorun(f"predict {run} {file}").status == 0
    for budget in (60, 90):
        outcome = evorun(f"resume {run} problem.file={file} termination.evaluations={budget}")
        assert (outcome.status, "unusable" in outcome.err) == (0, False)
    assert table(f"{run}/improvements.csv")[: len(logged)] == logged
    assert evorun(f"verify {run}").status == 0


@pytest.mark.usefixtures("extended")
def test_a_checkpoint_of_an_unknown_layout_is_not_taken_for_damaged(evorun):
    before, path = results("run")[0], Path("run/checkpoint.npz")
    checkpoint = read_checkpoint(path)
    checkpoint.state["renamed"] = checkpoint.state.pop(next(iter(checkpoint.state)))
    write_checkpoint(path, checkpoint)
    evorun("resume run termination.generations=15").assert_refused("sound, but does not fit")
    assert (results("run")[0], path.exists()) == (before, True)
