"""schemata.csv: Holland's (1975) schema theorem, in the form that Whitley (1994) gives it."""

import numpy as np

from evorun.analysis.schema_choice import (
    BLOCK_LENGTH,
    ModelColumns,
    SchemaSettings,
    block_count,
    fittest_blocks,
)
from evorun.analysis.schema_counts import (
    UNKNOWN,
    Census,
    Scratch,
    Tally,
    after_generation,
    keep_generation,
    tally_kept,
)
from evorun.compiled import Array, Routine
from evorun.engine.interfaces import Algorithm, AlgorithmState, Breeding, Task
from evorun.engine.population import Population
from evorun.engine.tables import Columns, Observer, drain, table_of

BUFFERED_ROWS = 8192
# On longer genomes a schema is written without its trailing stars.
MAX_PADDED_LENGTH = 256


def theorem_bound(
    share: Array, order: Array, span: Array, length: int, crossover: float, mutation: float
) -> Array:
    """The least expected share of a schema in the next generation.

    `share` is P(H) f(H) / f̄, its expected share of the parents; `span` is its defining length.
    """
    disruption = crossover * span / max(1, length - 1) * (1.0 - share)
    bound: Array = share * (1.0 - disruption) * (1.0 - mutation) ** order
    return bound


def _or_empty(counts: Array) -> Array:
    unknown = counts == UNKNOWN
    return np.where(unknown, b"", counts.astype(bytes)).astype(object) if unknown.any() else counts


class SchemaTracker:
    def __init__(
        self, settings: SchemaSettings, breeding: Breeding | None, task: Task, group: Population
    ) -> None:
        assert settings.every_generation_until is not None
        self.length = length = task.space.length
        self.breeding = breeding
        self.objections = self.breeding.objections if self.breeding else ["no parents are selected"]
        if not task.maximize:
            self.objections = [*self.objections, "the objective is minimised"]
        self.named = settings.named(length)
        self.blocks = min(settings.building_blocks, block_count(length))
        width = min(BLOCK_LENGTH, length)
        orders = [*map(len, self.named), *[width] * self.blocks]
        positions = min(length, len(set().union(*self.named)) + width * self.blocks)
        capacity = len(group.genomes)
        self.census = Census(
            population=group,
            scratch=Scratch(
                members=np.zeros(capacity, np.uint8),
                copies=np.zeros(capacity, np.int32),
                next_bits=np.zeros((positions, capacity), np.uint8),
                parents=self.breeding.parents if self.breeding else np.zeros(0, np.int64),
                table=table_of(Tally(), BUFFERED_ROWS + len(orders)),
            ),
            watched=np.zeros(positions, np.int64),
            starts=np.cumsum([0, *orders]),
            slots=np.zeros(sum(orders), np.int64),
            values=np.zeros(sum(orders), np.uint8),
            maximize=task.maximize,
            all_until=settings.every_generation_until,
            awaiting_blocks=self.blocks > 0,
            bits=np.zeros((positions, capacity), np.uint8),
            fitness=np.zeros(capacity),
        )
        self._follow(self.named)
        # Filled in with the first rows, when the building blocks are known.
        self._about = dict.fromkeys(("schema", "order", "defining_length"), np.zeros(0))

    def _follow(self, schemata: list[ModelColumns]) -> None:
        fixed = [at for schema in schemata for at in schema]
        watched, slots = np.unique(np.array(fixed, np.int64), return_inverse=True)
        self.census.watched[: len(watched)] = watched
        self.census.slots[: len(slots)] = slots
        self.census.values[: len(slots)] = [bit for schema in schemata for bit in schema.values()]

    def _find_blocks(self) -> None:
        census, group = self.census, self.census.population
        valid = np.isfinite(group.violations[: group.size])
        genomes, costs = group.genomes[: group.size][valid], group.costs[: group.size, 0][valid]
        self._follow(self.named + fittest_blocks(genomes, -costs, self.blocks))
        census.awaiting_blocks = False
        keep_generation(census, census.generation)

    def _describe(self) -> Columns:
        """Read back from the census, which is all that a resumed run has."""
        census, labels, spans = self.census, [], []
        for start, stop in zip(census.starts, census.starts[1:], strict=False):
            positions = census.watched[census.slots[start:stop]].tolist() or [0]
            shown = self.length if self.length <= MAX_PADDED_LENGTH else max(3, positions[-1] + 1)
            symbols = ["*"] * shown
            for position, bit in zip(positions, census.values[start:stop], strict=False):
                symbols[position] = str(bit)
            labels.append(f'"{"".join(symbols)}"'.encode())
            spans.append(positions[-1] - positions[0])
        return {
            "schema": np.array(labels, object),
            "order": np.diff(census.starts),
            "defining_length": np.array(spans),
        }

    def rows(self) -> Columns:
        if self.census.awaiting_blocks and self.census.generation:
            self._find_blocks()
        tallies = drain(self.census.scratch.table)
        if len(tallies["schema"]) and not len(self._about["schema"]):
            self._about = self._describe()
        about = {name: column[tallies["schema"]] for name, column in self._about.items()}
        share = tallies["share"]
        bound = np.full(len(share), np.nan)
        if self.breeding and not self.objections:
            bound = theorem_bound(
                share,
                about["order"],
                about["defining_length"],
                self.length,
                self.breeding.crossover_probability,
                self.breeding.mutation_rate,
            )
        return {
            "generation": tallies["generation"],
            **about,
            "count": tallies["count"],
            "mean_fitness": tallies["mean_fitness"],
            "expected": share * tallies["size"],
            "selected": _or_empty(tallies["selected"]),
            "bound": bound * tallies["size"],
            "next_count": _or_empty(tallies["next_count"]),
        }

    def closing_rows(self, generation: int) -> Columns:
        """The last whole generation, which has no successor yet."""
        if generation:
            if not self.census.generation:
                keep_generation(self.census, generation)
            tally_kept(self.census, False)
        return self.rows()

    def notes(self) -> list[str]:
        if self.objections:
            return [f"The schema theorem's bound is left empty: {'; '.join(self.objections)}."]
        if self.census.ever_disproportional:
            return [
                "The schema theorem's bound is left empty in generations that have a negative "
                "fitness, or an infeasible or failed member."
            ]
        return []

    def observer(self) -> Observer:
        return Observer(
            file="schemata.csv",
            after_generation=Routine(after_generation, self.census),
            drain=self.rows,
            closing_rows=self.closing_rows,
            notes=self.notes,
        )


def watch_schemata(
    settings: SchemaSettings, algorithm: Algorithm, task: Task, state: AlgorithmState
) -> Observer:
    breeding = algorithm.breeding(task, state)
    return SchemaTracker(settings, breeding, task, state.population).observer()
