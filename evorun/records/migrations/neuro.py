"""Changes to the saved state of neuroevolution, classifier systems and state machines."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = []
