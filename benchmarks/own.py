"""Workers on users' problems."""

import tempfile
from pathlib import Path

from benchmarks.harness import print_table, summary_of

BUSY = """import time
def cost(x):
    until = time.process_time() + 0.05
    while time.process_time() < until:
        pass
    return x @ x
"""
BOX = "problem.dimension=9", "problem.low=-1", "problem.high=1"


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "busy.py").write_text(BUSY)
        function = "problem=python", f"problem.function={folder}/busy.py:cost"
        sleeper = "problem=command", "problem.command=[sh,-c,'sleep 0.2; echo 1']"
        cases = [
            ("A function that computes for 50 ms", (*function, "termination.evaluations=300"), 2),
            ("A command that sleeps for 200 ms", (*sleeper, "termination.evaluations=96"), 8),
        ]
        rows = []
        for name, words, workers in cases:
            one, many = (
                summary_of(*words, *BOX, f"algorithm.batch={workers}", f"workers={n}")["seconds"]
                for n in (1, workers)
            )
            rows.append([name, workers, f"{one:.1f}", f"{many:.1f}", f"{one / many:.2f}"])
    print_table("Workers", ["Objective", "Workers", "One (s)", "All (s)", "Times faster"], rows)
