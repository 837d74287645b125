"""Which schemata a run follows."""

import itertools
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field

from evorun.compiled import Array
from evorun.errors import InputError
from evorun.settings import Count, Settings, Whole

MAX_SCHEMATA = 10_000
MAX_POSITIONS = 8
BLOCK_LENGTH = 3
DEFAULT_WHOLE_GENERATIONS = 100
CHOSEN_WHOLE_ROWS = 300_000

# The bit that a schema fixes, by position from 0.
Schema = dict[int, int]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class SchemaSettings(Settings):
    """The `schemata` section of the config."""

    enabled: bool
    patterns: Annotated[list[str], Field(max_length=MAX_SCHEMATA), BeforeValidator(_listed)]
    positions: Annotated[list[Count], Field(max_length=MAX_POSITIONS), BeforeValidator(_listed)]
    building_blocks: Annotated[Whole, Field(le=MAX_SCHEMATA)]
    every_generation_until: Count | None

    @property
    def chosen_by_user(self) -> bool:
        return bool(self.patterns or self.positions or self.building_blocks)

    def fitted_to(self, length: int) -> Self:
        """Writing 27 rows takes as long as a generation, so unasked-for rows are thinned early."""
        count = len(self.named(length)) + self.building_blocks
        until = CHOSEN_WHOLE_ROWS // count if self.chosen_by_user else DEFAULT_WHOLE_GENERATIONS
        return self.model_copy(
            update={"every_generation_until": self.every_generation_until or until}
        )

    def named(self, length: int) -> list[Schema]:
        """The schemata known before the run, each once."""
        for pattern in self.patterns:
            if not pattern or pattern.strip("01*"):
                raise InputError(f"schemata.patterns={pattern}: a schema is made of 0, 1 and *.")
            if len(pattern) > length:
                raise InputError(f"schemata.patterns: {pattern} is longer than the {length} bits.")
        if max(self.positions, default=0) > length:
            raise InputError(f"schemata.positions must be from 1 to {length}, the number of bits.")
        default = range(0 if self.chosen_by_user else min(3, length))
        positions = sorted({at - 1 for at in self.positions}) or default
        schemata = [_schema(range(length), pattern) for pattern in self.patterns]
        if positions:
            symbols = itertools.product("01*", repeat=len(positions))
            schemata += [_schema(positions, choice) for choice in symbols]
        return list({tuple(schema.items()): schema for schema in schemata}.values())


def _schema(positions: Any, symbols: Any) -> Schema:
    return {at: int(bit) for at, bit in zip(positions, symbols, strict=False) if bit != "*"}


def fittest_blocks(genomes: Array, fitness: Array, count: int) -> list[Schema]:
    """The runs of three adjacent bits whose members stand furthest above the mean.

    The excess is measured in standard errors, so that one lucky member does not make a block.
    """
    width = min(BLOCK_LENGTH, genomes.shape[1])
    starts = genomes.shape[1] - width + 1
    codes = sum(genomes[:, at : at + starts] << at for at in range(width))
    excess = np.zeros((starts, 2**width))
    centred = fitness - fitness.mean() if len(fitness) else fitness
    for code in range(2**width):
        members = np.equal(codes, code)
        sizes = members.sum(axis=0)
        excess[:, code] = np.where(sizes, centred @ members / np.sqrt(sizes.clip(1)), -np.inf)
    ranked = np.argsort(-excess, axis=None, kind="stable")[:count]
    blocks = (divmod(int(block), 2**width) for block in ranked)
    return [{start + at: code >> at & 1 for at in range(width)} for start, code in blocks]


def block_count(length: int) -> int:
    width = min(BLOCK_LENGTH, length)
    return (length - width + 1) << width
