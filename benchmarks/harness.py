"""Running evorun as a user does, and printing what was measured."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas

DATA = Path(os.environ.get("EVORUN_DATA", Path(__file__).parents[2] / "shared" / "data"))
EVORUN = [sys.executable, "-m", "evorun"]


def summary_of(*overrides, program=EVORUN, into=None):
    """The summary of one run in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*program, *overrides, "report=false", f"output={into or folder}"]
        subprocess.run(command, check=True, capture_output=True)
        return json.loads(Path(into or folder, "summary.json").read_text())


def study_of(*overrides):
    """The runs.csv of a sweep."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*EVORUN, "-m", *overrides, "report=false", f"output={folder}"]
        subprocess.run(command, check=True, capture_output=True)
        return pandas.read_csv(Path(folder, "runs.csv"))


def measure(command, **environment):
    """Wall seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        return time.perf_counter() - began, usage.ru_maxrss / 1024


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
