"""How long a user waits before anything happens."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.harness import EVORUN, print_table

TRIALS = 7


def measure(command, **environment):
    """Wall seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        return time.perf_counter() - began, usage.ru_maxrss / 1024


def main():
    tiny = ["termination.evaluations=1000", "report=false"]
    commands = {
        "`import hydra, numba, pandas`": [sys.executable, "-c", "import hydra, numba, pandas"],
        "`evorun list`": [*EVORUN, "list"],
        **{
            f"tiny `{p}` run": [*EVORUN, f"problem={p}", *tiny] for p in ("sphere", "onemax", "tsp")
        },
    }
    trials = [{name: measure(command) for name, command in commands.items()} for _ in range(TRIALS)]
    baseline, rows = None, []
    for name, command in commands.items():
        seconds, megabytes = map(statistics.median, zip(*(t[name] for t in trials), strict=True))
        baseline = baseline or seconds
        with tempfile.TemporaryDirectory() as cache:
            first = (
                f"{measure(command, NUMBA_CACHE_DIR=cache)[0]:.1f}" if name.endswith("run") else ""
            )
        rows.append(
            [name, f"{seconds:.2f}", f"{seconds / baseline:.2f}", f"{megabytes:.0f}", first]
        )
    header = ["Command", "Seconds", "Ratio", "Peak MB", "First run ever (s)"]
    print_table("Start-up", header, rows)
