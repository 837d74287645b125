"""Changes to the saved state of the methods on bits, numbers and permutations."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = []
