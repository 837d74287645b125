"""Genomes that hold a network's structure and weights together: as it is, or as NEAT's genes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import Space
from evorun.engine.population import mismatch_share
from evorun.engine.random import Stream, uniform
from evorun.errors import InputError
from evorun.learning.examples import Examples
from evorun.neuro.encodings.base import Hidden, NetworkCode, ScoredOn
from evorun.neuro.space import (
    ACTIVATION,
    ACTIVATIONS,
    BIAS,
    Activation,
    Networks,
    Shape,
    clear_network,
    column_of,
    networks_of,
    nodes_of,
)
from evorun.settings import Count, Probability

# A genome is its count of genes, and then the genes in order of reader and then of source.
# A node is known by its position: the bias is at 0, input i at -1 - i, a hidden node between 0 and
# 1, and output k at 1 + k. Connections lead only upwards.
READER, SOURCE, WEIGHT, ENABLED, WIDTH = range(5)


class DirectCode(ScoredOn, NetworkCode):
    """The direct encoding that EPNet uses: the genome is the network itself."""

    max_hidden: Hidden
    initial_hidden: Annotated[list[Hidden], Field(min_length=2, max_length=2)]
    density: Probability
    activation: Activation

    def most_hidden(self) -> int:
        return self.max_hidden

    def networks(self, inputs: int, outputs: int, examples: Examples | None) -> Networks:
        fewest, most = self.initial_hidden
        if not fewest <= most <= self.max_hidden:
            raise InputError("encoding.initial_hidden must be [fewest, most], within max_hidden.")
        starting = fewest, most, ACTIVATIONS.index(self.activation), self.density
        return replace(super().networks(inputs, outputs, examples), starting=starting)

    def encode(self, space: Space, point: Any) -> Any:
        return point


@inline
def genes_of(genome: Array) -> Array:
    return genome[1 : 1 + WIDTH * int(genome[0])].reshape(-1, WIDTH)


@kernel
def _sample(shape: Shape, rng: Stream, genome: Array) -> None:
    """Every output reads every input, and there is no hidden node."""
    genome.fill(0.0)
    genome[0] = shape.outputs * (shape.inputs + 1)
    for number, gene in enumerate(genes_of(genome)):
        output, source = divmod(number, shape.inputs + 1)
        gene[READER], gene[SOURCE] = 1 + output, source - shape.inputs
        gene[WEIGHT], gene[ENABLED] = 2.0 * uniform(rng) - 1.0, 1.0


@dataclass(frozen=True, eq=False)
class LinkGenes(Space):
    """The space of NEAT's genomes, which are lists of connection genes."""

    shape: Shape

    kind = "links"
    dtype = np.float64

    def sampler(self) -> Routine:
        return Routine(_sample, self.shape)

    def diversity(self) -> Routine:
        return Routine(mismatch_share, Struct())

    def from_values(self, values: Sequence[float]) -> Array:
        return np.array(values, self.dtype)


class _Decoder(Struct):
    shape: Shape
    activation: int
    positions: Array


@kernel
def _decode(decoder: _Decoder, genome: Array, network: Array) -> None:
    shape = decoder.shape
    positions = decoder.positions
    nodes = nodes_of(decoder.shape, network)
    count = 0
    clear_network(shape, network)
    for reader, source, weight, enabled in genes_of(genome):
        if reader < 1.0 and (count == 0 or positions[count - 1] != reader):
            positions[count], nodes[count, ACTIVATION] = reader, decoder.activation
            count += 1
        column = BIAS - int(source)
        for node in range(count if source > 0.0 else 0):
            column = column_of(shape, node) if positions[node] == source else column
        nodes[count - 1 if reader < 1.0 else shape.hidden + int(reader) - 1, column] = (
            weight * enabled
        )


class LinkCode(NetworkCode):
    """Encodes a network as NEAT's connection genes."""

    max_hidden: Hidden
    max_new_connections: Annotated[Count, Field(le=10_000)]
    activation: Activation

    def most_hidden(self) -> int:
        return self.max_hidden

    def genome_space(self, space: Space) -> LinkGenes:
        shape = networks_of(space).shape
        return LinkGenes(
            1 + WIDTH * (shape.outputs * (shape.inputs + 1) + self.max_new_connections), shape
        )

    def decoder(self, space: Space) -> Routine:
        shape, activation = networks_of(space).shape, ACTIVATIONS.index(self.activation)
        return Routine(
            _decode,
            _Decoder(shape=shape, activation=activation, positions=np.zeros(shape.hidden)),
        )
