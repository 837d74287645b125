"""Earlier results are never mixed with those of an objective that has changed."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from evorun.user_imports import imported_by
from tests.helpers import ROOT, record, summary, table

BOX = "problem.dimension=2 problem.low=-3 problem.high=3 algorithm=de report=false"
FUNCTION = f"problem=python problem.function=model.py:f {BOX} termination.evaluations=40"
READS_A_FILE = """\
from pathlib import Path
def f(x):
    with Path(__file__).with_name("calls").open("a") as log:
        log.write(".")
    shift, limit = map(float, Path(__file__).with_name("data.txt").read_text().split())
    return dict(objective=x @ x + shift, constraints=dict(size=x[0] - limit))
"""


@pytest.fixture(autouse=True)
def own_search_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(**files):
    for name, text in files.items():
        path = Path(name.replace("_in_", "/").replace("_py", ".py").replace("_txt", ".txt"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.name != ".lock")
    return {path: path.is_file() and path.read_bytes() for path in files}


def with_helper(scale):
    write(
        model_py="import physics\ndef f(x):\n    return physics.SCALE * (1 + x @ x)\n",
        physics_py=f"SCALE = {scale}\n",
    )


def test_imports_are_found_without_running_anything(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(
        main_py="import os, numpy, absent\nfrom box import lid\ndef f():\n    import late\n",
        late_py="import importlib\nimportlib.import_module('named')\nraise SystemExit",
        named_py="import late",
        box_in_lid_py="from . import hinge\nfrom .deep.screw import size",
        box_in_hinge_py="this is no Python",
        box_in_deep_in_screw_py="size = 1",
        box_in_unused_py="",
    )
    found = ["box.deep.screw", "box.hinge", "box.lid", "late", "named"]
    assert list(imported_by(tmp_path / "main.py")) == found


def test_an_edited_import_makes_other_runs_and_stops_a_resume(evorun):
    with_helper(1)
    evorun(f"{FUNCTION} repeats=2 output=s")
    with_helper(1000)
    before = contents("s")
    outcome = evorun("resume s termination.evaluations=80")
    outcome.assert_refused(r"imports.physics has changed.*saved_sources/physics.py")
    assert contents("s") == before
    assert "finished already" not in evorun(f"{FUNCTION} repeats=2 output=s").err
    first, _, again, _ = (float(row["best_fitness"]) for row in table("s/runs.csv"))
    assert again == pytest.approx(1000 * first)


def test_an_import_through_the_search_path_or_by_name_counts(evorun):
    head = "import sys, pathlib\nsys.path.insert(0, str(pathlib.Path(__file__).parent / 'lib'))\n"
    write(model_py=f"{head}from far import f", lib_in_far_py="def f(x):\n    return x[0]")
    evorun(f"{FUNCTION} output=a")
    evorun(f"{FUNCTION} problem.function=model:f output=b")
    assert set(summary("a")["inputs"]) == {"problem.function_source", "problem.imports.far"}
    assert set(summary("b")["inputs"]) == {"problem.imports.model", "problem.imports.far"}


@pytest.mark.parametrize("costly", ["true", "false"])
def test_two_projects_in_a_sweep_keep_their_own_modules(evorun, costly):
    model = "import physics\ndef f(x):\n    return physics.SCALE\n"
    write(a_in_m_py=model, b_in_m_py=model, a_in_physics_py="SCALE=1", b_in_physics_py="SCALE=2")
    evorun(f"-m {FUNCTION} problem.function=a/m.py:f,b/m.py:f problem.costly={costly} output=s")
    assert [row["best_fitness"] for row in table("s/runs.csv")] == ["1.0", "2.0"]


@pytest.mark.parametrize("listed", ["data.txt", "[model.py,data.txt]", "."])
def test_files_that_it_depends_on_count(evorun, listed):
    write(model_py="def f(x):\n    return x[0]", data_txt="1")
    evorun(f"{FUNCTION} problem.depends_on={listed} output=r")
    assert evorun("resume r termination.evaluations=50").status == 0
    write(data_txt="2")
    evorun("resume r termination.evaluations=60").assert_refused(r"depends_on.\d has changed")
    assert evorun("verify r").status == 1
    assert evorun("resume r termination.evaluations=60 accept_changes=true").status == 0
    assert evorun("resume r termination.evaluations=70").status == 0
    assert [path.name for path in Path("r/saved_sources").iterdir()] == ["model.py"]


@pytest.mark.parametrize("words", ["", "problem.costly=true"])
@pytest.mark.parametrize(("data", "figure"), [("5 9", "objective"), ("0 8", "margin of size")])
def test_a_change_that_no_checksum_covers_is_found(evorun, words, data, figure):
    write(model_py=READS_A_FILE, data_txt="0 9")
    study = f"-m {FUNCTION} {words} output=s"
    evorun(study)
    calls = len(Path("calls").read_text())
    assert "finished already" in evorun(study).err
    assert len(Path("calls").read_text()) == calls + 1
    write(data_txt=data)
    before = contents("s")
    for command in (study, f"{study} algorithm=pso", "resume s termination.evaluations=80"):
        outcome = evorun(command)
        assert (outcome.status, f"its {figure} was" in outcome.err) == (2, True)
    assert contents("s") == before
    assert evorun(f"{study} accept_changes=true").status == 0


def test_a_simulator_behind_a_wrapper_is_checked_from_the_first_call(evorun, tmp_path):
    write(wrapper_txt=f"#!/bin/sh\ncat {tmp_path}/solver.txt", solver_txt="1")
    Path("wrapper.txt").chmod(0o755)
    evorun(
        f"problem=command problem.command=[wrapper.txt] {BOX} termination.evaluations=3 output=r"
    )
    # As a kill in the first batch leaves it.
    shutil.rmtree("r/best")
    write(solver_txt="2")
    assert "was 1, and is now 2" in evorun("resume r termination.evaluations=6").err


def test_a_front_is_checked(evorun):
    write(
        model_py="def f(x):\n    return [x[0], x[1] + int(open('data.txt').read())]", data_txt="0"
    )
    evorun(f"{FUNCTION} problem.objective_count=2 algorithm=nsga2 output=r")
    assert evorun("resume r termination.evaluations=50").status == 0
    write(data_txt="1")
    evorun("resume r termination.evaluations=60").assert_refused("its objective 2 was")


@pytest.mark.parametrize("declared", ["true", "false"])
def test_noise_is_not_taken_for_a_change(evorun, declared):
    write(model_py="import random\ndef f(x):\n    return random.SystemRandom().random()")
    evorun(f"{FUNCTION} problem.noisy={declared} output=r")
    # Once in a thousand times, two fresh values lie too close together to pass for noise.
    outcomes = (evorun(f"resume r termination.evaluations={n}") for n in (50, 50, 50))
    assert "cannot check" in next(each for each in outcomes if each.status == 0).err


def test_the_best_of_a_record_is_confirmed(evorun):
    write(model_py=READS_A_FILE, data_txt="0 9")
    costly = f"{FUNCTION} problem.costly=true"
    evorun(f"{costly} output=a")
    write(data_txt="1000 9")
    outcome = evorun(f"{costly} problem.record_file=a/evaluations.csv output=b")
    assert (outcome.status, summary("b")["best_fitness"]) == (1, None)
    assert "is not a record of this objective" in outcome.err
    assert evorun("resume b").status == 1


def test_a_rounded_record_gives_a_fresh_best(evorun):
    write(model_py=READS_A_FILE, data_txt="0 9")
    write(old_txt="x1,x2,objective\n0.011,0.011,0.0002\n0.01,0.01,0.0002\n2,2,8\n1,1,2\n")
    evorun(f"{FUNCTION} problem.costly=true problem.record_file=old.txt output=r")
    assert record("r/best/solution.json")["solution"] == [0.01, 0.01]
    assert evorun("verify r").status == 0


def test_a_replay_says_what_differs(evorun):
    shutil.copy(ROOT / "examples/own/shrink.py", "shrink.py")
    evorun("problem=sphere algorithm=shrink.py termination.evaluations=99 report=false output=a")
    assert evorun("a/config.yaml output=same").err == ""
    source = Path("shrink.py").read_text()
    write(shrink_py=source.replace("width=1.0", "width=0.25"))
    said = evorun("a/config.yaml output=b").err
    assert ("algorithm.source has changed" in said, "width=0.25" in said) == (True, True)
    assert Path("a/saved_sources/shrink.py").read_text() == source


def test_a_replay_with_another_result_says_so(evorun):
    write(model_py=READS_A_FILE, data_txt="0 9")
    evorun(f"{FUNCTION} output=a")
    write(data_txt="1 9")
    assert "This replay's best fitness is" in evorun("a/config.yaml output=b").err


def edit_summary(folder, **changes):
    Path(folder, "summary.json").write_text(json.dumps(summary(folder) | changes))


def test_a_study_flags_other_versions_and_processors(evorun):
    study = "problem=sphere termination.evaluations=50 repeats=2 report=false output=s"
    assert "made with" not in "".join(evorun(study)[1:])
    first = next(Path("s").glob("1-*"))
    edit_summary(first, processor="abacus", versions=summary(first)["versions"] | {"evorun": "0.0"})
    outcome = evorun(study)
    assert "made with the processor abacus" in outcome.err
    assert "evorun 0.0 (1)" in " ".join(outcome.out.split())


def test_a_score_that_another_version_got_is_checked(evorun):
    evorun("problem=sphere termination.evaluations=50 report=false output=r")
    edit_summary("r", versions={"evorun": "0.0"})
    best = Path("r/best/solution.json")
    best.write_text(json.dumps(record(best) | {"best_fitness": 1.5}))
    evorun("resume r termination.evaluations=60").assert_refused("objective was 1.5")


@pytest.mark.parametrize("words", ["problem.costly=true", "problem.timeout=9", "workers=2"])
def test_an_edit_during_a_run_that_loads_the_code_again_is_noted(evorun, words):
    write(model_py="def f(x):\n    open(__file__, 'a').write('#')\n    return x[0]\n")
    assert "edited during the run" in evorun(f"{FUNCTION} {words} output=r").err


def test_its_own_record_reads_back_whatever_it_holds(evorun):
    choices = [
        " -g",
        "-g",
        "-g ",
        "",
        "NA",
        "nan",
        "1",
        "1.0",
        "01",
        "'=a",
        "=a",
        "#",
        'a"\nb',
        "A",
    ]
    write(
        model_py="def f(flag, x):\n"
        "    return dict(objective=x + len(flag), curve=[x / 3] * 8000, text='a\\n\\r;\"')"
    )
    variables = {"flag": {"choices": choices}, "x": {"low": 0, "high": 1}}
    problem = {"name": "python", "function": "model.py:f", "costly": True, "variables": variables}
    Path("e.yaml").write_text(json.dumps({"problem": problem, "algorithm": "random"}))
    evorun("e.yaml report=false termination.evaluations=70 algorithm.horizon=1 output=whole")
    evorun("e.yaml report=false termination.evaluations=60 algorithm.horizon=1 output=parts")
    assert evorun("resume parts termination.evaluations=70").status == 0
    assert record("parts/best/solution.json") == record("whole/best/solution.json")
    again = "e.yaml report=false termination.evaluations=70 algorithm.horizon=1 output=again"
    evorun(f"{again} problem.record_file=whole/evaluations.csv")
    assert summary("again")["metrics"]["calls"] == 1
