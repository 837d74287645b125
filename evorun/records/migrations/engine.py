"""Changes to the saved state of the engine itself."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = [
    Step(
        renamed={
            "^ledger": "run_state",
            r"^confirm\.bars": "confirm.to_beat",
            r"^confirm\.best_tier": "confirm.best_size_class",
        }
    ),
]
