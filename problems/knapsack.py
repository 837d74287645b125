"""The knapsack problem: the most value that fits a weight limit."""

import math
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from evorun.compiled import Array, Routine, Struct, summing_kernel
from evorun.encodings.bits import Bits
from evorun.encodings.integers import Integers
from evorun.engine.interfaces import Problem, Space
from evorun.engine.population import Population
from evorun.engine.random import fill_uniform, instance_stream
from evorun.settings import Count, GeneCount, NonNegative, Whole

LARGEST_GENERATED = 100
# So that 0.1 + 0.2 fits a capacity of 0.3.
ROUNDING_SLACK = 1e-12


class Items(Struct):
    """The items' values and weights, and the knapsack's capacity."""

    values: Array
    weights: Array
    capacity: float


@summing_kernel
def _pack(item_table: Items, batch: Population, start: int, stop: int) -> None:
    for member in range(start, stop):
        value, weight, counts = 0.0, 0.0, batch.genomes[member]
        for item in range(len(counts)):
            value += item_table.values[item] * counts[item]
            weight += item_table.weights[item] * counts[item]
        excess = weight - item_table.capacity
        batch.costs[member, 0] = value
        batch.violations[member] = excess if excess > ROUNDING_SLACK * item_table.capacity else 0.0


class Knapsack(Problem):
    """The 0/1 knapsack problem, in which excess weight is a constraint violation."""

    values: list[NonNegative]
    weights: list[NonNegative]
    capacity: NonNegative | None
    items: GeneCount
    instance: Whole

    @model_validator(mode="after")
    def _pair_values_with_weights(self) -> Self:
        if len(self.values) != len(self.weights):
            counts = f"{len(self.values)} and {len(self.weights)}"
            raise ValueError(f"problem.values and problem.weights have {counts} entries")
        return self

    @property
    def max_copies(self) -> int:
        return 1

    @cached_property
    def item_table(self) -> Items:
        values, weights = np.array(self.values), np.array(self.weights)
        if not self.values:
            draws = np.zeros(2 * self.items)
            fill_uniform(instance_stream(self.instance), draws)
            values, weights = np.floor(1 + LARGEST_GENERATED * draws).reshape(2, -1)
        capacity = self.max_copies * weights.sum() / 2 if self.capacity is None else self.capacity
        return Items(values=values, weights=weights, capacity=capacity)

    @property
    def space(self) -> Space:
        return Bits(len(self.item_table.values))

    @property
    def maximize(self) -> bool:
        return True

    def objective(self) -> Routine:
        return Routine(_pack, self.item_table)

    def metrics(self, point: Array) -> dict[str, Any]:
        return {
            "weight": math.fsum(self.item_table.weights * point),
            "capacity": self.item_table.capacity,
        }


class BoundedKnapsack(Knapsack):
    """The knapsack problem with up to `copies` of each item."""

    copies: Annotated[Count, Field(le=10**9)]

    @property
    def max_copies(self) -> int:
        return self.copies

    @property
    def space(self) -> Integers:
        return Integers.between(0, self.copies, len(self.item_table.values))
