"""problem=command, and what makes evaluations costly."""

import signal
import sys
from pathlib import Path

import psutil
import pytest
import yaml
from distributed import LocalCluster

from tests.helpers import all_gone, record, results, summary, table, under_way, wait_for

HEAD = "import json, os, pathlib, subprocess, sys, time\nx = json.load(open('input.json'))['x']\n"


def simulator(source, folder=Path(), **settings):
    (folder / "sim.py").write_text(HEAD + source)
    problem = {"name": "command", "command": [sys.executable, "-S", "sim.py"]}
    problem |= {"variables": {"x": {"low": 0, "high": 1}}} | settings
    content = {"problem": problem, "algorithm": "random", "report": False}
    (folder / "e.yaml").write_text(yaml.safe_dump(content, sort_keys=False))


def outcome_only(folder):
    logs, *rest = results(folder)
    return logs["generations.csv"], *rest


def test_a_flaky_call_is_retried_and_both_attempts_are_logged(evorun):
    simulator("print(x) if os.getcwd().endswith('-2') else sys.exit('no licence')")
    assert evorun("e.yaml termination.evaluations=2 output=r").status == 0
    assert "3 evaluations and 3 retries" in evorun("resume r termination.evaluations=3").out
    assert summary("r")["metrics"]["retries"] == 3
    rows = table("r/evaluations.csv")
    assert [(row["attempt"], row["status"]) for row in rows] == [("1", "failed"), ("2", "ok")] * 3
    assert (summary("r")["invalid_evaluations"], summary("r")["metrics"]["calls"]) == (0, 6)
    assert summary("r")["best_fitness"] == min(float(row["x"]) for row in rows)


def test_failures_keep_their_standard_error_and_the_run_goes_on(evorun):
    simulator("sys.exit('too hot; \\t|,') if x > 0.8 else print('log\\n', -x)", retries=0)
    assert evorun("e.yaml termination.evaluations=30 workers=3 output=r").status == 0
    failed = [row for row in table("r/evaluations.csv") if float(row["x"]) > 0.8]
    assert all("too hot" in row["error"] for row in failed)
    assert "too hot" in Path("r", failed[0]["folder"], "stderr.txt").read_text()
    assert summary("r")["invalid_evaluations"] == len(failed)
    assert evorun("resume r termination.evaluations=35").status == evorun("verify r").status == 0


def test_repeated_failure_stops_the_run_and_resume_tries_again(evorun, tmp_path):
    simulator(f"print(x) if os.path.exists('{tmp_path}/mended') else sys.exit('no licence')")
    outcome = evorun("e.yaml termination.evaluations=20 output=r")
    assert (outcome.status, "5 designs in a row" in outcome.err, "no licence" in outcome.err) == (
        1,
        True,
        True,
    )
    Path("mended").touch()
    assert (evorun("resume r").status, summary("r")["invalid_evaluations"]) == (0, 0)


def test_a_timeout_ends_the_whole_tree(evorun):
    child = "subprocess.Popen(['sleep', '99'], start_new_session=True).pid"
    hang = f"pathlib.Path('pids').write_text(f'{{os.getpid()}} ' + str({child})); time.sleep(99)"
    simulator(f"if os.getcwd().endswith('2-1'): {hang}\nprint(x)", timeout=1, retries=0)
    assert evorun("e.yaml termination.evaluations=4 output=r").status == 0
    pids = map(int, Path("r/calls/000002-1/pids").read_text().split())
    alive = [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]
    wait_for(lambda: all_gone(alive), 5)
    assert [row["status"] for row in table("r/evaluations.csv")] == ["ok", "failed", "ok", "ok"]


def test_templates_arguments_and_result_files_do_not_mix(evorun):
    Path("deck.txt").write_text("{x} {name} {other}")
    check = "assert open('deck.txt').read().split(' ', 1) == [str(x), sys.argv[1] + ' {other}']"
    variables = {"x": {"low": 0, "high": 1}, "name": {"choices": ["$(touch pwned); a", "=b"]}}
    simulator(
        f"time.sleep(0.02); {check}\njson.dump(dict(objective=x, mass=2 * x), open('out', 'w'))",
        command=[sys.executable, "sim.py", "{name}"],
        variables=variables,
        template_file="deck.txt",
        result_name="out",
    )
    for workers in (1, 4):
        evorun(f"e.yaml termination.evaluations=12 workers={workers} output={workers}")
    assert outcome_only("1") == outcome_only("4")
    assert summary("4")["invalid_evaluations"] == 0
    assert summary("4")["metrics"]["mass"] == 2 * summary("4")["best_fitness"]
    assert {row["name"] for row in table("4/evaluations.csv")} == {"$(touch pwned); a", "'=b"}
    assert list(Path().rglob("pwned")) == []
    assert evorun("resume 4 termination.evaluations=13").status == 0


def test_a_design_is_paid_for_once_and_a_record_seeds_a_new_run(evorun):
    simulator("print(abs(x - 7))", variables={"x": {"low": 1, "high": 12, "type": "int"}})
    evorun("e.yaml termination.evaluations=100 workers=4 output=a")
    assert (summary("a")["evaluations"], summary("a")["metrics"]["calls"]) == (100, 12)
    assert len(table("a/evaluations.csv")) == len(list(Path("a/calls").iterdir())) == 12
    evorun("e.yaml termination.evaluations=100 problem.record_file=a/evaluations.csv output=b")
    assert (summary("b")["metrics"]["calls"], table("b/improvements.csv")[0]["best_fitness"]) == (
        1,
        "0.0",
    )
    evorun("e.yaml termination.evaluations=20 workers=4 problem.noisy=true output=c")
    assert summary("c")["metrics"]["calls"] == 20


def test_a_hand_made_record_is_read_as_it_was_saved(evorun):
    simulator("print(0.5 if x == 0.25 else 9)")
    Path("old.csv").write_text("Trials\n\nObjective;X\n0,5;0,25\n1,5;0,75\n")
    evorun("e.yaml termination.evaluations=3 problem.record_file=old.csv output=r")
    assert (record("r/best/solution.json")["solution"], summary("r")["metrics"]["calls"]) == (
        {"x": 0.25},
        2,
    )
    Path("old.csv").write_text("x,objective\n7,1\n")
    evorun("e.yaml problem.record_file=old.csv").assert_refused("line 2.*x: 7 is outside")


def test_cheap_constraints_spare_the_simulator(evorun):
    Path("limits.py").write_text("def check(x):\n    return {'half': 0.5 - x}\n")
    simulator("print(x)", precheck="limits.py:check")
    evorun("e.yaml termination.evaluations=40 report=true output=r")
    called = [float(row["x"]) for row in table("r/evaluations.csv")]
    assert 0.5 <= min(called) == summary("r")["best_fitness"]
    effort = {"calls": len(called), "retries": 0}
    assert summary("r")["metrics"] == {"margin_half": min(called) - 0.5} | effort


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143)])
def test_a_kill_loses_only_the_call_in_flight(evorun, tmp_path, number, status):
    stall = "os.getcwd().endswith('cut/calls/000014-1') and time.sleep(20)"
    simulator(f"pathlib.Path('began').touch(); {stall}; print(x)")
    words = "e.yaml algorithm=de algorithm.population=20 termination.evaluations=30"
    with under_way(f"{words} output=cut", tmp_path, "cut/calls/000014-1/began") as process:
        (running,) = process.children()
        process.send_signal(number)
        assert process.wait(10) == status
        if status < 0:
            running.kill()
        wait_for(lambda: all_gone([running]), 5)
    assert len(table("cut/evaluations.csv")) == 13
    assert status < 0 or summary("cut")["evaluations"] == 13
    evorun("resume cut")
    evorun(f"{words} output=whole")
    assert outcome_only("cut") == outcome_only("whole")


def test_the_clock_does_not_wait_for_a_call(evorun):
    simulator("os.getcwd().endswith('3-1') and time.sleep(99); print(x)")
    evorun("e.yaml termination.seconds=3 termination.evaluations=99 output=r")
    assert (summary("r")["stop_reason"], summary("r")["evaluations"]) == ("seconds", 2)


def test_a_dask_cluster_gives_the_same_runs(evorun):
    simulator("print(x)")
    Path("model.py").write_text("def f(x):\n    return float(x @ x)\n")
    function = (
        "problem=python problem.function=model.py:f problem.low=[0,0] problem.high=1 report=false"
    )
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        for name, words in {
            "command": "e.yaml",
            "function": f"{function} problem.costly=true",
        }.items():
            words += " termination.evaluations=24"
            assert (
                evorun(f"{words} problem.cluster={cluster.scheduler_address} output={name}").status
                == 0
            )
            evorun(f"{words} output=here-{name}")
            assert outcome_only(name) == outcome_only(f"here-{name}")
        assert len(cluster.scheduler.task_prefixes["call_on_worker"].states) > 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [("sim.py | tee", "list of arguments"), (["absent-solver"], "no program absent")],
)
def test_bad_commands_are_refused(evorun, command, cause):
    simulator("", command=command)
    evorun("e.yaml").assert_refused(cause)
