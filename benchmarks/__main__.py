"""python -m benchmarks [NAME ...] prints the tables of docs/benchmarks.md."""

import importlib
import sys

NAMES = (
    "against_pygmo quality python_objective bbob constrained unseen fronts onemax cores "
    "start_up scaling studies tours own reading plugin trees tables feynman programs rules "
    "networks antennas"
)

for name in sys.argv[1:] or NAMES.split():
    importlib.import_module(f"benchmarks.{name}").main()
