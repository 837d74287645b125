"""A command-line experiment runner for evolutionary computation."""

import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evorun.errors import InputError

if TYPE_CHECKING:
    from evorun.analysis.frames import Results, load
    from evorun.cli.from_python import run
    from evorun.cli.minimizing import minimize

__all__ = ["InputError", "Results", "load", "minimize", "run"]
__version__ = "0.2.0"

# In a clone, conf/ and problems/ lie beside this package instead of inside it.
if not Path(__file__).with_name("problems").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

# Imported at first use, so that the command starts quickly.
_HOMES = {
    "Results": "analysis.frames",
    "load": "analysis.frames",
    "minimize": "cli.minimizing",
    "run": "cli.from_python",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evorun' has no attribute {name!r}")
    return pkgutil.resolve_name(f"evorun.{_HOMES[name]}:{name}")
