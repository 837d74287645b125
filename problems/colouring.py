"""Graph colouring: give each node a colour, so that the fewest edges join two of a kind."""

from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.integers import Categories
from evorun.engine.interfaces import Problem
from evorun.engine.random import distinct_pair, instance_stream, shuffle
from evorun.settings import Count, Whole


class Graph(Struct):
    """An undirected graph, as a row of two nodes for each edge."""

    edges: Array


@kernel
def _count_conflicts(graph: Graph, colours: Array) -> float:
    count = 0
    for edge in range(len(graph.edges)):
        count += colours[graph.edges[edge, 0]] == colours[graph.edges[edge, 1]]
    return float(count)


class Colouring(Problem):
    """The colouring of a random graph with the fewest conflicts."""

    nodes: Annotated[Count, Field(ge=2, le=100_000)]
    edges: Annotated[Count, Field(le=1_000_000)]
    colours: Annotated[Count, Field(ge=2, le=100_000)]
    instance: Whole

    @property
    def space(self) -> Categories:
        return Categories.between(1, self.colours, self.nodes)

    @cached_property
    def graph(self) -> Graph:
        """Edges join only nodes that differ in a hidden colouring, so the optimum is 0."""
        rng, hidden = instance_stream(self.instance), np.arange(self.nodes) % self.colours
        shuffle(rng, hidden)
        edges: list[tuple[int, int]] = []
        while len(edges) < self.edges:
            first, second = distinct_pair(rng, self.nodes)
            if hidden[first] != hidden[second]:
                edges.append((first, second))
        return Graph(edges=np.array(edges, np.uint32))

    def score(self) -> Routine:
        return Routine(_count_conflicts, self.graph)
