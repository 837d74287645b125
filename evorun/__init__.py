"""A command-line experiment runner for evolutionary computation."""

from pathlib import Path

__version__ = "0.1.0"

# In a clone, conf/ and problems/ lie beside this package instead of inside it.
if not Path(__file__).with_name("problems").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
