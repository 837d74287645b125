"""Changes to the saved state of the engine itself."""

import numpy as np

from evorun.records.migrations.step import SavedState, Step


def _with_watches_for_noise(state: SavedState) -> SavedState:
    """They begin empty, but for the best draw of a run with one objective."""
    best = {name: state[f"run_state.best.{name}"] for name in ("genomes", "costs", "violations")}
    objectives, kept = best["costs"].shape[1], 32
    draws = {name: np.repeat(rows, kept, axis=0) for name, rows in best.items()}
    draws["costs"][objectives == 1 :] = draws["violations"][objectives == 1 :] = np.inf
    added = {f"best_draws.{name}": rows for name, rows in draws.items()} | {
        "best_draws.size": kept,
        "worst_draw": 1,
        "hashes": np.zeros(1024, np.uint64),
        "scores": np.zeros((1024, objectives + 1)),
        "scales": np.zeros(objectives + 1),
        "column": -1,
        "earlier": 0.0,
        "later": 0.0,
    }
    return (
        state
        | {f"inspect.{path}": value for path, value in added.items()}
        | {"closing.history": "{}"}
    )


FROM_1: list[Step] = [
    Step(
        renamed={
            "^ledger": "run_state",
            r"^confirm\.bars": "confirm.to_beat",
            r"^confirm\.best_tier": "confirm.best_size_class",
        },
        convert=_with_watches_for_noise,
    ),
]
