"""How long a user waits before anything happens."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import EVORUN, measure, print_table

TRIALS = 7
PROBLEMS = "sphere", "onemax", "tsp"
TABLE = Path(__file__).parents[1] / "examples" / "houses.csv"


def main():
    tiny = ["termination.evaluations=1000", "report=false"]
    commands = {
        "`import hydra, numba, pandas`": [sys.executable, "-c", "import hydra, numba, pandas"],
        "`evorun --help`": [*EVORUN, "--help"],
        "`evorun list`": [*EVORUN, "list"],
        **{f"tiny `{p}` run": [*EVORUN, f"problem={p}", *tiny] for p in PROBLEMS},
        "tiny `regression` run": [*EVORUN, "problem=regression", f"problem.file={TABLE}", *tiny],
        "`evorun.run`, on `sphere`": [
            sys.executable,
            "-c",
            f"import evorun; evorun.run('problem=sphere', *{tiny})",
        ],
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
