import os
import signal
from pathlib import Path

import pytest

from tests.helpers import all_gone, in_new_process, study_results, table, under_way, wait_for

SWEEP = "-m problem=sphere algorithm=de,sa repeats=2 termination.evaluations=2000 report=false"
LOCAL = "hydra/launcher=submitit_local"


def test_every_launcher_gives_the_same_runs(evorun):
    evorun(f"{SWEEP} output=basic")
    Path("e.yaml").write_text(
        "defaults: [{override hydra/launcher: submitit_local}]\nhydra: {launcher: {name: mine}}"
    )
    assert (
        evorun(f"{SWEEP} hydra/launcher=joblib hydra.launcher.n_jobs=2 output=joblib").status == 0
    )
    assert "Submitted" in evorun(f"e.yaml {SWEEP} output=local").err
    assert study_results("basic") == study_results("joblib") == study_results("local")


def test_a_failure_in_a_job_is_shown(tmp_path, with_plugins):
    words = f"-m problem=awkward problem.fault=segfault,none termination.evaluations=9 {LOCAL}"
    outcome = in_new_process(f"{words} report=false output=s", tmp_path, with_plugins)
    assert (outcome.status, "Segmentation fault" in outcome.err) == (1, True)
    assert [row["status"] for row in table(tmp_path / "s/runs.csv")] == ["failed", "completed"]


def test_a_preempted_job_resumes_from_its_checkpoint(tmp_path):
    words = "-m problem=rastrigin algorithm=sa termination.evaluations=4e7 report=false"
    with under_way(f"{words} {LOCAL} output=cut", tmp_path, "cut/*/checkpoint.npz") as process:
        (controller,) = process.children()
        controller.children()[0].send_signal(signal.SIGUSR2)
        process.communicate()
    assert process.returncode == 0
    assert "Resumed at evaluation" in next(tmp_path.glob("cut/*/run.log")).read_text()
    in_new_process(f"{words} output=whole", tmp_path)
    assert study_results(tmp_path / "cut") == study_results(tmp_path / "whole")


def test_ctrl_c_ends_the_jobs(tmp_path):
    words = f"problem=sphere termination.evaluations=1e12 repeats=2 {LOCAL} output=s"
    with under_way(words, tmp_path, "s/*/checkpoint.npz") as process:
        started = process.children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
        wait_for(lambda: all_gone(started), seconds=10)
    assert process.returncode == 130
    assert "interrupted" in {row["status"] for row in table(tmp_path / "s/runs.csv")}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("hydra/launcher=slurm", "Did you mean submitit_slurm|Choose from"),
        ("hydra/launcher=submitit_slurm hydra.launcher.partiton=x", "Did you mean partition"),
        (f"{LOCAL} hydra.launcher.timeout_min=soon", "timeout_min"),
        (f"{LOCAL} hydra.launcher.nodes=2", "one task on one node"),
        ("hydra/launcher=joblib hydra.launcher.n_jobs=0", "n_jobs=0"),
        ("hydra.launcher.n_jobs=2", "takes no settings"),
    ],
)
def test_bad_launcher_settings_are_refused_before_anything_is_written(evorun, words, cause):
    evorun(f"{SWEEP} {words}").assert_refused(cause)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("setting", ["setup: [touch x]", 'comment: "a\\ntouch x"'])
def test_a_file_cannot_put_commands_in_the_job_script(evorun, setting):
    Path("e.yaml").write_text(f"hydra: {{launcher: {{{setting}}}}}")
    outcome = evorun(f"e.yaml {SWEEP} hydra/launcher=submitit_slurm")
    outcome.assert_refused("on the command line|one line of plain text")
