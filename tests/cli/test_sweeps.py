import os
import random
import signal
import time
from pathlib import Path

import pytest

from evorun.records.folder import exclusive_use
from tests.helpers import (
    all_gone,
    in_new_process,
    results,
    study_results,
    summary,
    table,
    under_way,
    wait_for,
)

QUICK = "termination.evaluations=2000 report=false"
LONG = "-m problem=rastrigin algorithm=de,sa termination.evaluations=3e6 repeats=4 report=false"
ENDLESS = "problem=rastrigin termination.evaluations=1e12 repeats=3 workers=2 report=false"


def logs(study):
    return {path: path.read_text() for path in Path(study).glob("*/run.log")}


def test_a_sweeps_runs_equal_the_same_runs_alone(evorun, tmp_path):
    sweep = f"algorithm=choice(de,sa) -m problem=glob([sphe*,ackl*]) repeats=2 seed=5 {QUICK}"
    assert evorun(f"{sweep} workers=2 output=spawned").status == 0
    in_new_process(f"{sweep} workers=1 output=forked", tmp_path)
    assert study_results("spawned") == study_results("forked")
    rows = table("spawned/runs.csv")
    assert {(row["algorithm"], row["problem"], row["seed"]) for row in rows} == {
        (a, p, s) for a in ("de", "sa") for p in ("ackley", "sphere") for s in "56"
    }
    for row in rows:
        name = row["run"]
        alone = " ".join(f"{key}={row[key]}" for key in ("algorithm", "problem", "seed"))
        evorun(f"{alone} {QUICK} output={name}")
        assert results(f"spawned/{name}") == results(name)
        assert float(row["best_fitness"]) == summary(name)["best_fitness"]


def test_a_wider_command_adds_only_what_is_new(evorun):
    common = "-m problem=sphere termination.evaluations=500 report=false output=s"
    evorun(f"{common} algorithm=de,ga repeats=2")
    before = logs("s")
    assert "4 of the 4 runs are finished" in evorun(f"{common} algorithm=de,ga repeats=2").err
    assert logs("s") == before
    counted = evorun(f"{common} algorithm=sa,de,ga repeats=3 --dry-run").out
    assert "4 finished, 0 to continue, 5 to start.\nUp to about 2,500 evaluations" in counted
    assert logs("s") == before
    evorun(f"{common} algorithm=sa,de,ga repeats=3 workers=1")
    assert logs("s").items() > before.items()
    assert len(logs("s")) == len(table("s/runs.csv")) == 9


def test_a_changed_setting_is_never_taken_for_a_finished_run(evorun):
    Path("stops").write_text("0 0\n3 0\n3 4\n0 4")
    common = f"-m problem=tsp problem.file=stops algorithm=ga {QUICK} output=s"
    evorun(common)
    evorun(f"{common} algorithm.population=30")
    Path("stops").write_text("0 0\n6 0\n6 8\n0 8")
    outcome = evorun(f"{common} algorithm.population=30")
    rows = [(row["algorithm.population"], row["best_fitness"]) for row in table("s/runs.csv")]
    assert rows == [("100", "14.0"), ("30", "14.0"), ("30", "28.0")]
    assert "file=stops#" in outcome.out
    Path("stops").rename("moved")
    assert "finished already" in evorun(f"{common} algorithm.population=30 problem.file=moved").err


def test_a_study_killed_while_it_is_extended_is_not_taken_for_finished(evorun, monkeypatch):
    evorun(f"problem=sphere algorithm=de repeats=2 {QUICK} output=s")
    with monkeypatch.context() as killed:
        killed.setattr("evorun.cli.commands.resume.execute_with_progress", lambda _: 137)
        evorun("resume s termination.evaluations=3000")
    assert evorun("resume s").status == 0
    assert [row["evaluations"] for row in table("s/runs.csv")] == ["3000"] * 2


def test_a_dry_run_writes_nothing(evorun):
    outcome = evorun("-m -n problem=sphere,onemax algorithm=ga termination.generations=3 repeats=5")
    assert outcome.out.startswith("10 run(s) of 2 configuration(s).")
    assert list(Path().iterdir()) == []


def test_incompatible_pairs_are_listed_first_and_left_out(evorun):
    outcome = evorun(f"-m problem=sphere,onemax algorithm=de,ga {QUICK} output=s")
    assert outcome.status == 0
    assert "algorithm=de does not fit problem=onemax" in outcome.err.splitlines()[1]
    assert "Not every method has results on onemax" in outcome.out
    assert len(table("s/runs.csv")) == 3
    evorun("-m problem=onemax,trap algorithm=de").assert_refused("(?s)onemax.*trap")
    bad = evorun("-m problem=sphere algorithm=de,sa algorithm.population=9")
    bad.assert_refused("With algorithm=sa: Unknown key algorithm.population")


def test_a_study_takes_one_command_at_a_time_and_no_lone_runs_folder(evorun):
    evorun(f"problem=sphere {QUICK} output=run")
    evorun(f"problem=sphere {QUICK} repeats=2 output=run").assert_refused("already holds")
    Path("s").mkdir()
    with exclusive_use(Path("s")):
        evorun(f"problem=sphere {QUICK} repeats=2 output=s").assert_refused("Another evorun")


def test_failures_and_crashes_cost_only_their_own_run(tmp_path, with_plugins):
    words = f"-m problem=awkward problem.fault=none,crash,segfault,exit,fine {QUICK}"
    outcome = in_new_process(f"{words} workers=2 output=s", tmp_path, with_plugins)
    rows = table(tmp_path / "s/runs.csv")
    assert outcome.status == 1
    assert [row["status"] for row in rows] == ["completed", *["failed"] * 3, "completed"]
    for cause in ("the solver broke", "Segmentation fault", "ended with status 3"):
        assert cause in outcome.err
    for row in rows[1:3]:
        assert "in _score" in (tmp_path / "s" / row["run"] / "run.log").read_text()
    assert "3 failed" in outcome.out
    in_new_process(f"{words} fail_fast=true output=fast", tmp_path, with_plugins)
    statuses = [row["status"] for row in table(tmp_path / "fast/runs.csv")]
    assert statuses == ["completed", "failed", *["waiting"] * 3]


@pytest.mark.parametrize(
    ("number", "whole_group", "status"),
    [(signal.SIGINT, True, 130), (signal.SIGTERM, False, 143), (signal.SIGKILL, False, -9)],
)
def test_no_worker_is_left_behind(tmp_path, number, whole_group, status):
    with under_way(f"{ENDLESS} output=s", tmp_path, "s/2*/generations.csv") as process:
        workers = process.children(recursive=True)
        assert len(workers) == 2
        (os.killpg if whole_group else os.kill)(process.pid, number)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
        wait_for(lambda: all_gone(workers), seconds=5)
    if status > 0:
        rows = table(tmp_path / "s/runs.csv")
        assert [row["status"] for row in rows][1:] == ["interrupted", "waiting"]


def test_a_sweep_killed_at_random_moments_ends_the_same(tmp_path):
    in_new_process(f"{LONG} output=whole", tmp_path)
    chance = random.Random(4)
    for words in (f"{LONG} output=cut", "resume cut") * 3:
        # Leaving the block kills the command and its workers.
        with under_way(words, tmp_path, "cut/study.json"):
            time.sleep(chance.uniform(0.1, 1.5))
    assert in_new_process("resume cut", tmp_path).status == 0
    assert study_results(tmp_path / "cut") == study_results(tmp_path / "whole")


def test_a_file_can_hold_the_sweep(evorun):
    Path("in").mkdir()
    Path("in/a").write_text("0 0\n3 0\n3 4")
    Path("in/b").write_text("0 0\n6 0\n6 8")
    sweep = "{problem.file: [a, b], algorithm: [sa, {name: ga, population: 8}]}"
    Path("in/e.yaml").write_text(f"problem: tsp\nsweep: {sweep}")
    evorun(f"in/e.yaml {QUICK} output=s")
    rows = [(row["algorithm"], float(row["best_fitness"])) for row in table("s/runs.csv")]
    assert rows == [("sa", 12), ("ga", 12), ("sa", 24), ("ga", 24)]
    assert evorun("in/e.yaml algorithm=tabu -n").out.startswith("2 run(s)")
