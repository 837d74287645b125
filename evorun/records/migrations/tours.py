"""Changes to the saved state of the methods on tours."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = []
