"""How long a user waits before anything happens."""

import statistics
import sys
import tempfile

from benchmarks.harness import EVORUN, measure, print_table

TRIALS = 7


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
