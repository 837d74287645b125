"""Running evorun as a user does, and printing what was measured."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(os.environ.get("EVORUN_DATA", Path(__file__).parents[2] / "shared" / "data"))
EVORUN = [sys.executable, "-m", "evorun"]


def summary_of(*overrides, program=EVORUN):
    """The summary of one run in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*program, *overrides, "report=false", f"output={folder}"]
        subprocess.run(command, check=True, capture_output=True)
        return json.loads(Path(folder, "summary.json").read_text())


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
