import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import evorun as package
from tests.helpers import ROOT, results, summary

QUICK = {"termination": {"evaluations": 500}, "report": False}


def test_run_does_what_the_command_does(evorun):
    evorun("problem=sphere algorithm=de algorithm.population=20 termination.evaluations=500")
    (folder,) = Path("outputs").iterdir()
    method = {"name": "de", "population": np.int64(20)}
    done = package.run(problem="sphere", algorithm=method, output=Path("a${b}"), **QUICK)
    assert results("a${b}") == results(folder)
    assert done.runs["best_fitness"].tolist() == [summary(folder)["best_fitness"]]
    assert done.generations["best_so_far"].iloc[-1] == summary(folder)["best_fitness"]
    assert len(done.solution()) == 30


@pytest.mark.usefixtures("evorun")
def test_lists_are_swept_and_frames_join_on_the_run():
    dimensions = {"problem.dimension": range(2, 4)}
    done = package.run("problem=sphere", dimensions, algorithm=["de", "sa"], repeats=2, **QUICK)
    assert len(done.runs) == 8
    last = done.improvements.groupby("run", observed=True)["best_fitness"].last()
    assert last.to_dict() == done.runs.set_index("run")["best_fitness"].to_dict()
    assert set(done.ranking["method"]) == {"de", "sa"}
    assert package.load(done.path).runs.equals(done.runs)
    assert len(package.load("outputs").results) == 4


@pytest.mark.usefixtures("evorun")
def test_a_file_runs_from_any_thread_and_bad_input_raises():
    with ThreadPoolExecutor() as pool:
        done = pool.submit(package.run, ROOT / "examples/experiment.yaml", report=False).result()
    assert done.runs["status"].tolist() == ["completed"]
    with pytest.raises(package.InputError, match="Did you mean sphere"):
        package.run(problem="sphre")


def test_a_script_needs_no_main_guard(tmp_path):
    script = """
import evorun, threading, time
threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
print("began")
evorun.run("problem=sphere", "termination.evaluations=99", repeats=3, report=False)
"""
    (tmp_path / "script.py").write_text(script)
    out = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert (out.count("began"), "3 of 3" in out) == (1, True)
