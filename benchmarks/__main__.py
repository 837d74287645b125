"""python -m benchmarks [NAME ...] prints the tables of docs/benchmarks.md."""

import importlib
import sys

for name in sys.argv[1:] or ("against_pygmo", "onemax", "cores", "start_up", "studies", "tours"):
    importlib.import_module(f"benchmarks.{name}").main()
