"""Codes for a network's structure. Weights are drawn from the genome's hash, then trained."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, Word, inline, kernel
from evorun.encodings.bits import Bits
from evorun.encodings.reals import RealCode, Reals
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, reseed, seeded_stream, split_word
from evorun.neuro.encodings.base import Hidden, ScoredOn, TrainedCode
from evorun.neuro.space import (
    ACTIVATION,
    ACTIVATIONS,
    FIRST_INPUT,
    Activation,
    Shape,
    clear_network,
    column_of,
    draw_weights,
    networks_of,
    nodes_of,
    prune,
)
from evorun.settings import Count

SYMBOL_BITS, SYMBOLS = 4, 16
WIDTH_GENE, ACTIVATION_GENE, SKIP_GENES = 0, 1, 2


class _Decoder(Struct):
    shape: Shape
    # (genome, nodes): set each hidden node's activation, and each connection to 1.
    develop: Routine
    rng: Stream
    train: Routine
    epochs: int


@kernel
def _decode_and_train(decoder: _Decoder, genome: Array, network: Array) -> None:
    clear_network(decoder.shape, network)
    decoder.develop(genome, nodes_of(decoder.shape, network))
    prune(decoder.shape, network)
    seed = Word(0)
    for byte in genome.view(np.uint8):
        seed = split_word(seed, byte)
    reseed(decoder.rng, seed, 0)
    draw_weights(decoder.shape, decoder.rng, network)
    decoder.train(network, decoder.epochs)


class StructureCode(ScoredOn, TrainedCode):
    """An encoding of the structure alone, whose weights are found by training."""

    def development(self, space: Space) -> Routine:
        raise NotImplementedError

    def decoder(self, space: Space) -> Routine:
        shape = networks_of(space).shape
        develop = self.development(space).link(
            self.genome_space(space).row(), nodes_of(shape, space.row())
        )
        decoder = _Decoder(
            shape=shape,
            develop=develop,
            rng=seeded_stream(0),
            train=self.training(space),
            epochs=self.epochs,
        )
        return Routine(_decode_and_train, decoder)


class _Matrix(Struct):
    shape: Shape
    activation: int
    # How many bits at the end each switch an input on or off.
    input_genes: int = 0


@inline
def _mask_inputs(matrix: _Matrix, bits: Array, nodes: Array) -> None:
    for node in range(len(nodes)):
        nodes[node, ACTIVATION] = (
            matrix.activation if node < matrix.shape.hidden else nodes[node, ACTIVATION]
        )
        for place in range(matrix.input_genes):
            nodes[node, FIRST_INPUT + place] *= bits[len(bits) - matrix.input_genes + place]


@kernel
def _read_matrix(matrix: _Matrix, bits: Array, nodes: Array) -> None:
    bit = 0
    for node in range(len(nodes)):
        for column in range(FIRST_INPUT, column_of(matrix.shape, node)):
            nodes[node, column], bit = bits[bit], bit + 1
    _mask_inputs(matrix, bits, nodes)


class MatrixCode(StructureCode):
    """A bit for each possible connection (Miller, Todd and Hegde 1989)."""

    hidden: Hidden
    activation: Activation
    select_inputs: bool

    def most_hidden(self) -> int:
        return self.hidden

    def _matrix(self, space: Space) -> _Matrix:
        shape = networks_of(space).shape
        return _Matrix(
            shape=shape,
            activation=ACTIVATIONS.index(self.activation),
            input_genes=shape.inputs * self.select_inputs,
        )

    def genome_space(self, space: Space) -> Bits:
        networks = networks_of(space)
        count = networks.hidden + networks.outputs
        return Bits(
            count * networks.inputs + count * (count - 1) // 2 + self._matrix(space).input_genes
        )

    def development(self, space: Space) -> Routine:
        return Routine(_read_matrix, self._matrix(space))


@inline
def rewritten(bits: Array, levels: int, row: int, column: int) -> int:
    """The symbol at this place, after so many rewritings of symbol 1. Symbol 0 stays 0."""
    symbol = 1
    for level in range(levels - 1, -1, -1):
        quarter = 2 * ((row >> level) & 1) + ((column >> level) & 1)
        if symbol:
            start, symbol = SYMBOL_BITS * (4 * (symbol - 1) + quarter), 0
            for bit in bits[start : start + SYMBOL_BITS]:
                symbol = 2 * symbol + bit
    return symbol


@kernel
def _rewrite(matrix: _Matrix, bits: Array, nodes: Array) -> None:
    inputs = matrix.shape.inputs
    levels = int(np.ceil(np.log2(inputs + len(nodes))))
    for node in range(len(nodes)):
        for source in range(inputs + node):
            nodes[node, FIRST_INPUT + source] = rewritten(bits, levels, inputs + node, source) % 2
    _mask_inputs(matrix, bits, nodes)


class RewritingCode(MatrixCode):
    """Each symbol becomes a 2 by 2 block of symbols, again and again (Kitano 1990).

    An odd symbol at the end is a connection, unless it would lead backwards.
    """

    def genome_space(self, space: Space) -> Bits:
        return Bits((SYMBOLS - 1) * 4 * SYMBOL_BITS + self._matrix(space).input_genes)

    def development(self, space: Space) -> Routine:
        return Routine(_rewrite, self._matrix(space))


class _Layers(Struct):
    shape: Shape
    widest: int
    activations: Array
    skips: bool
    input_genes: int
    # The columns at which the inputs, each layer and the outputs start and end.
    spans: Array


@kernel
def _stack(layers: _Layers, genome: Array, nodes: Array) -> None:
    spans, first, last_present = layers.spans, column_of(layers.shape, 0), 0
    genes = genome[: len(genome) - layers.input_genes].reshape(len(spans) - 1, -1)
    for layer in range(1, len(spans)):
        own = genes[layer - 1]
        if layer < len(spans) - 1:
            # The lowest third of the range leaves the layer out.
            width = min(
                layers.widest, int(np.ceil(1.5 * (own[WIDTH_GENE] - 1 / 3) * layers.widest))
            )
            spans[layer, 1] = spans[layer, 0] + max(0, width)
        kind = min(int(own[ACTIVATION_GENE] * len(layers.activations)), len(layers.activations) - 1)
        for node in range(spans[layer, 0] - first, spans[layer, 1] - first):
            nodes[node, ACTIVATION] = nodes[node, ACTIVATION] or layers.activations[kind]
            for earlier in range(layer):
                if earlier == last_present or (layers.skips and own[SKIP_GENES + earlier] > 0.5):
                    nodes[node, spans[earlier, 0] : spans[earlier, 1]].fill(1.0)
            for place in range(layers.input_genes):
                nodes[node, FIRST_INPUT + place] *= (
                    genome[len(genome) - layers.input_genes + place] > 0.5
                )
        last_present = layer if spans[layer, 1] > spans[layer, 0] else last_present


class LayerCode(StructureCode, RealCode):
    """Each layer's width, and perhaps its activation and what it reads (Matteucci 2002)."""

    layers: Annotated[Count, Field(le=10)]
    widest: Annotated[Count, Field(le=100)]
    activations: Annotated[list[Activation], Field(min_length=1, max_length=20)]
    skips: bool
    select_inputs: bool

    def most_hidden(self) -> int:
        return self.layers * self.widest

    def genome_space(self, space: Space) -> Reals:
        genes = (self.layers + 1) * (SKIP_GENES + self.skips * (self.layers + 1))
        return RealCode.genome_space(
            self, Reals.between(0, 1, genes + networks_of(space).inputs * self.select_inputs)
        )

    def development(self, space: Space) -> Routine:
        shape = networks_of(space).shape
        starts = [
            FIRST_INPUT,
            *(column_of(shape, layer * self.widest) for layer in range(self.layers + 1)),
        ]
        layers = _Layers(
            shape=shape,
            widest=self.widest,
            activations=np.array(list(map(ACTIVATIONS.index, self.activations))),
            skips=self.skips,
            input_genes=shape.inputs * self.select_inputs,
            spans=np.c_[starts, [*starts[1:], starts[-1] + shape.outputs]],
        )
        return Routine(_stack, layers)
