"""schemata.csv: Holland's (1975) schema theorem, in the form that Whitley (1994) gives it."""

import numpy as np

from evorun.analysis.schema_choice import (
    BLOCK_LENGTH,
    Schema,
    SchemaSettings,
    block_count,
    fittest_blocks,
)
from evorun.analysis.schema_counts import (
    UNKNOWN,
    CountingBuffers,
    SchemaCounter,
    SchemaRow,
    after_generation,
    count_kept_generation,
    keep_generation,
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
    """Turns the counts of a run's schemata into the rows of schemata.csv."""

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
        self.counter = SchemaCounter(
            population=group,
            buffers=CountingBuffers(
                members=np.zeros(capacity, np.uint8),
                copies=np.zeros(capacity, np.int32),
                next_bits=np.zeros((positions, capacity), np.uint8),
                parents=self.breeding.parents if self.breeding else np.zeros(0, np.int64),
                table=table_of(SchemaRow(), BUFFERED_ROWS + len(orders)),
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
        self._descriptions = dict.fromkeys(("schema", "order", "defining_length"), np.zeros(0))

    def _follow(self, schemata: list[Schema]) -> None:
        fixed = [at for schema in schemata for at in schema]
        watched, slots = np.unique(np.array(fixed, np.int64), return_inverse=True)
        self.counter.watched[: len(watched)] = watched
        self.counter.slots[: len(slots)] = slots
        self.counter.values[: len(slots)] = [bit for schema in schemata for bit in schema.values()]

    def _find_blocks(self) -> None:
        counter, group = self.counter, self.counter.population
        valid = np.isfinite(group.violations[: group.size])
        genomes, costs = group.genomes[: group.size][valid], group.costs[: group.size, 0][valid]
        self._follow(self.named + fittest_blocks(genomes, -costs, self.blocks))
        counter.awaiting_blocks = False
        keep_generation(counter, counter.generation)

    def _describe(self) -> Columns:
        """Read back from the counter, which is all that a resumed run has."""
        counter, labels, spans = self.counter, [], []
        for start, stop in zip(counter.starts, counter.starts[1:], strict=False):
            positions = counter.watched[counter.slots[start:stop]].tolist() or [0]
            shown = self.length if self.length <= MAX_PADDED_LENGTH else max(3, positions[-1] + 1)
            symbols = ["*"] * shown
            for position, bit in zip(positions, counter.values[start:stop], strict=False):
                symbols[position] = str(bit)
            labels.append(f'"{"".join(symbols)}"'.encode())
            spans.append(positions[-1] - positions[0])
        return {
            "schema": np.array(labels, object),
            "order": np.diff(counter.starts),
            "defining_length": np.array(spans),
        }

    def rows(self) -> Columns:
        if self.counter.awaiting_blocks and self.counter.generation:
            self._find_blocks()
        counts = drain(self.counter.buffers.table)
        if len(counts["schema"]) and not len(self._descriptions["schema"]):
            self._descriptions = self._describe()
        descriptions = {
            name: column[counts["schema"]] for name, column in self._descriptions.items()
        }
        share = counts["share"]
        bound = np.full(len(share), np.nan)
        if self.breeding and not self.objections:
            bound = theorem_bound(
                share,
                descriptions["order"],
                descriptions["defining_length"],
                self.length,
                self.breeding.crossover_probability,
                self.breeding.mutation_rate,
            )
        return {
            "generation": counts["generation"],
            **descriptions,
            "count": counts["count"],
            "mean_fitness": counts["mean_fitness"],
            "expected": share * counts["size"],
            "selected": _or_empty(counts["selected"]),
            "bound": bound * counts["size"],
            "next_count": _or_empty(counts["next_count"]),
        }

    def closing_rows(self, generation: int) -> Columns:
        """The last whole generation, which has no successor yet."""
        if generation:
            if not self.counter.generation:
                keep_generation(self.counter, generation)
            count_kept_generation(self.counter, False)
        return self.rows()

    def notes(self) -> list[str]:
        if self.objections:
            return [f"The schema theorem's bound is left empty: {'; '.join(self.objections)}."]
        if self.counter.ever_disproportional:
            return [
                "The schema theorem's bound is left empty in generations that have a negative "
                "fitness, or an infeasible or failed member."
            ]
        return []

    def observer(self) -> Observer:
        return Observer(
            file="schemata.csv",
            after_generation=Routine(after_generation, self.counter),
            drain=self.rows,
            closing_rows=self.closing_rows,
            notes=self.notes,
        )


def watch_schemata(
    settings: SchemaSettings, algorithm: Algorithm, task: Task, state: AlgorithmState
) -> Observer:
    breeding = algorithm.breeding(task, state)
    return SchemaTracker(settings, breeding, task, state.population).observer()
