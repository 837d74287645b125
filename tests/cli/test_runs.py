import os
import pty
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from evorun.records.folder import exclusive_use
from tests.helpers import COMMAND, in_new_process, record, results, summary, table

QUICK = "termination.evaluations=2000 report=false"


def test_a_run_writes_the_whole_folder(evorun):
    outcome = evorun("problem=onemax problem.bits=16 termination.generations=20")
    (folder,) = Path("outputs").iterdir()
    written = {str(path.relative_to(folder)) for path in folder.rglob("[!.]*.*")}
    assert written == {
        *("config.yaml", "summary.json", "generations.csv", "improvements.csv", "schemata.csv"),
        *("best/solution.json", "checkpoint.npz", "run.log"),
        *("report/index.html", "report/selection.csv", "report/selection.tex"),
        *(
            f"report/{name}.{kind}"
            for name in ("convergence", "schemata")
            for kind in ("svg", "pdf")
        ),
    }
    expected = {"format": 1, "status": "completed", "problem": "onemax", "algorithm": "ga"}
    expected |= {"seed": 0, "best_fitness": 16, "feasible": True, "evaluations": 2000}
    assert summary(folder).items() >= (expected | {"generations": 20}).items()
    rows = table(folder / "generations.csv")
    assert ",".join(rows[0]).startswith(
        "generation,evaluations,seconds,best_so_far,best,mean,std,worst,diversity"
    )
    seconds = [float(row["seconds"]) for row in rows]
    assert len(seconds) == 20
    assert [*seconds, summary(folder)["seconds"]] == sorted([*seconds, summary(folder)["seconds"]])
    assert "1" * 16 in outcome.out
    assert str(folder) in outcome.out
    with np.load(folder / "checkpoint.npz", allow_pickle=False) as checkpoint:
        assert all(array.dtype != object for array in checkpoint.values())


def test_nothing_is_overwritten(evorun):
    evorun(f"problem=sphere {QUICK} output=run")
    before = results("run")
    evorun(f"problem=ackley {QUICK} output=run").assert_refused("already holds config.yaml")
    assert results("run") == before
    for _ in range(3):
        evorun(f"problem=sphere {QUICK}")
    assert len(list(Path("outputs").iterdir())) == 3


def test_an_unwritable_folder_fails_at_the_start(evorun):
    Path("file").touch()
    evorun("problem=sphere output=file/run").assert_refused("cannot be written")


def test_two_commands_cannot_share_a_folder(evorun):
    evorun(f"problem=sphere {QUICK} output=run")
    before = results("run"), Path("run/config.yaml").read_text()
    with exclusive_use(Path("run")):
        evorun("resume run termination.evaluations=9000").assert_refused("Another evorun")
    assert (results("run"), Path("run/config.yaml").read_text()) == before


def test_a_run_stopped_by_the_clock_replays_exactly_and_extends(evorun):
    evorun("problem=rastrigin algorithm=sa termination.seconds=0.1 report=false output=timed")
    assert summary("timed")["stop_reason"] == "seconds"
    assert summary("timed")["seconds"] >= 0.1
    evorun("timed/config.yaml output=replay")
    assert results("replay") == results("timed")
    evorun(f"resume timed termination.seconds={summary('timed')['seconds'] + 0.2}")
    assert summary("timed")["evaluations"] > summary("replay")["evaluations"]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("run/summary.json", '"best_fitness": 14', '"best_fitness": 13', "summary.json says 13"),
        (
            "run/best/solution.json",
            '"best_fitness": 14',
            '"best_fitness": 13',
            "solution.json says",
        ),
        ("run/best/solution.json", "    3,", "    2,", "not valid"),
        ("run/best/tour.tour", "\n3\n", "\n2\n", "tour.tour holds another"),
        ("stops", "3 4", "3 5", "problem.file is not the file"),
    ],
)
def test_verify_finds_tampering(evorun, file, old, new, cause):
    Path("stops").write_text("0 0\n3 0\n3 4\n0 4")
    evorun(f"problem=tsp problem.file=stops {QUICK} output=run")
    assert evorun("verify run").status == 0
    Path(file).write_text(Path(file).read_text().replace(old, new))
    outcome = evorun("verify run")
    assert (outcome.status, cause in outcome.out) == (1, True)


def test_a_moved_input_can_be_pointed_to(evorun):
    Path("stops").write_text("0 0\n3 0\n3 4\n0 4")
    evorun(f"problem=tsp problem.file=stops {QUICK} output=run")
    shutil.move("stops", "moved")
    evorun("verify run").assert_refused("no file at")
    assert evorun("report run").status == 0
    assert evorun("verify run problem.file=moved").status == 0
    assert evorun("resume run problem.file=moved termination.evaluations=3000").status == 0


def test_plugins_from_another_package(tmp_path, with_plugins):
    def run(words):
        return in_new_process(words, tmp_path, with_plugins)

    assert "shrink" in run("list").out
    assert run("problem=can algorithm=shrink termination.generations=50 output=can").status == 0
    assert run("resume can termination.generations=200").status == 0
    (radius,) = record(tmp_path / "can/best/solution.json")["solution"]
    assert radius == pytest.approx((330 / (2 * np.pi)) ** (1 / 3), rel=1e-4)
    assert run("verify can").status == 0
    assert run(f"problem=onemax operators/mutation=rotate {QUICK} output=bits").status == 0
    assert not summary(tmp_path / "bits")["compiled"]


@pytest.mark.parametrize(
    ("fault", "reason", "message"),
    [
        ("nan", "no_valid_evaluation", "NaN or infinity"),
        ("nothing", "error", "returned None"),
        ("pair", "error", "returned (1.0, 'ok')"),
        ("early", "error", "the solver broke"),
        ("crash", "error", "the solver broke"),
    ],
)
def test_a_broken_objective_fails_the_run(tmp_path, with_plugins, fault, reason, message):
    outcome = in_new_process(
        f"problem=awkward problem.fault={fault} output=r", tmp_path, with_plugins
    )
    ended = summary(tmp_path / "r")
    assert (outcome.status, ended["status"], ended["stop_reason"]) == (1, "failed", reason)
    assert message in outcome.err
    assert "Traceback" not in outcome.err
    assert ended["evaluations"] <= 1000
    if fault == "crash":
        assert "Traceback" in (tmp_path / "r/run.log").read_text()
        assert (tmp_path / "r/checkpoint.npz").exists()
        assert in_new_process("verify r", tmp_path, with_plugins).status == 0


def test_what_a_method_needs_decides_what_it_fits(tmp_path, with_plugins):
    needy = in_new_process("problem=sphere algorithm=needy", tmp_path, with_plugins)
    needy.assert_refused("needy does not fit problem=sphere")
    assert (
        in_new_process(f"problem=awkward algorithm=needy {QUICK}", tmp_path, with_plugins).status
        == 0
    )
    several = in_new_process("problem=awkward problem.fault=two", tmp_path, with_plugins)
    several.assert_refused("has 2 objectives and algorithm=ga takes 1")


def test_a_method_that_cannot_start_is_recorded_as_failed(evorun, monkeypatch):
    monkeypatch.setattr("evorun.algorithms.numeric.de.DifferentialEvolution.init", lambda *_: 1 / 0)
    outcome = evorun("problem=sphere algorithm=de termination.evaluations=50 output=run")
    assert (outcome.status, "ZeroDivisionError" in outcome.err) == (1, True)
    assert summary("run")["status"] == "failed"


def test_the_clock_stops_a_slow_objective_inside_its_batch(tmp_path, with_plugins):
    words = "problem=awkward problem.fault=slow termination.seconds=0.5 report=false output=r"
    in_new_process(words, tmp_path, with_plugins)
    assert 1 <= summary(tmp_path / "r")["evaluations"] <= 11


def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(tmp_path):
    words = "problem=tsp algorithm=sa problem.cities=300 termination.seconds=2.6 report=false"
    plain = in_new_process(words, tmp_path).err
    assert "evaluations/s" in plain
    assert "\x1b" not in plain
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*COMMAND, *words.split()], cwd=tmp_path, stderr=terminal, env=environment
    ):
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError, match="Input/output"):
            while chunk := os.read(reader, 4096):
                shown += chunk
    os.close(reader)
    assert all(part in shown.decode() for part in ("━", "best", "evaluations/s", "left"))


def test_memory_stays_flat(tmp_path):
    def peak_kilobytes(generations):
        words = f"problem=onemax algorithm.population=4 termination.generations={generations}"
        process = subprocess.Popen([*COMMAND, *words.split(), "report=false"], cwd=tmp_path)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0
        return usage.ru_maxrss

    peak_kilobytes(1)
    assert peak_kilobytes(500_000) < peak_kilobytes(5000) + 15_000
