"""Changes to the saved state of genetic programming."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = []
