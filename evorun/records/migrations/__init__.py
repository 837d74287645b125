"""Bringing the checkpoints of earlier releases to the present layout of the state."""

from dataclasses import replace

from evorun.records.checkpoint import LAYOUT, Checkpoint
from evorun.records.migrations import engine, gp, neuro, tours, vectors
from evorun.records.migrations.step import Step

# The steps from each layout to the next.
STEPS: dict[int, list[Step]] = {
    1: [*engine.FROM_1, *vectors.FROM_1, *tours.FROM_1, *gp.FROM_1, *neuro.FROM_1],
}


def _steps_for(checkpoint: Checkpoint) -> list[Step]:
    chosen = {name for key, name in checkpoint.identity.items() if key.endswith(".name")}
    steps = (step for layout in range(checkpoint.layout, LAYOUT) for step in STEPS[layout])
    return [step for step in steps if not step.choices or chosen & {*step.choices.split()}]


def migrated(checkpoint: Checkpoint) -> Checkpoint:
    state = checkpoint.state
    for step in _steps_for(checkpoint):
        state = step.applied_to(state)
    return replace(checkpoint, state=state, layout=LAYOUT)


def method_has_changed(checkpoint: Checkpoint) -> bool:
    """Whether its method works otherwise now, so that only its population and best carry over."""
    return any(step.changes_method for step in _steps_for(checkpoint))
