"""One change to the layout of a saved state."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

# Numbers and arrays, by their dotted paths through the state.
SavedState = dict[str, Any]


@dataclass(frozen=True)
class Step:
    """A field that is no longer saved needs no step, since a run takes only what it asks for."""

    # The algorithms, operators or encodings whose runs it concerns. Empty means all runs.
    choices: str = ""
    # Patterns for whole names within a path, and what replaces each. They apply in order.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # For values that are now held in another form. It runs after the renaming.
    convert: Callable[[SavedState], SavedState] = dict
    changes_method: bool = False

    def _new_path(self, path: str) -> str:
        for old, new in self.renamed.items():
            path = re.sub(rf"(?<![^.])(?:{old})(?![^.])", new, path)
        return path

    def applied_to(self, state: SavedState) -> SavedState:
        return self.convert({self._new_path(path): value for path, value in state.items()})
