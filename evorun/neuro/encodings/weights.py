"""The weights of a fixed, layered network: as reals, as bits, or with gates and a rule."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.encodings.bit_codes import GrayCode
from evorun.encodings.reals import RealCode, Reals
from evorun.engine.interfaces import Space
from evorun.engine.population import copy_genes
from evorun.learning.examples import Blocks
from evorun.neuro.encodings.base import TRAINING_ROWS, TrainedCode, examples_in
from evorun.neuro.local_rule import TERMS, local_change, rule_text
from evorun.neuro.propagation import (
    SparseNetwork,
    forward,
    links_of,
    load_network,
    sparse_network_for,
    store_weights,
)
from evorun.neuro.scaling import scaled_blocks
from evorun.neuro.space import (
    ACTIVATION,
    ACTIVATIONS,
    BIAS,
    FIRST_INPUT,
    Activation,
    Networks,
    clear_network,
    networks_of,
    nodes_of,
)
from evorun.neuro.training import MINIBATCH_ROWS
from evorun.settings import Count, Positive, Whole

Widths = Annotated[
    list[Annotated[Count, Field(le=500)]],
    Field(max_length=20),
    BeforeValidator(lambda v: [v] if type(v) is int else v),
]


class _WeightDecoder(Struct):
    blank: Array
    # Of each gene in a network's row.
    places: Array
    epochs: int
    # The weights' bound, if they are written back.
    bound: float
    train: Routine


@kernel
def _set_weights(decoder: _WeightDecoder, genome: Array, network: Array) -> None:
    copy_genes(decoder.blank, network)
    for gene in range(len(decoder.places)):
        network[decoder.places[gene]] = genome[gene]
    if decoder.epochs:
        decoder.train(network, decoder.epochs)
    for gene in range(len(decoder.places) if decoder.bound else 0):
        genome[gene] = min(max(network[decoder.places[gene]], -decoder.bound), decoder.bound)


@kernel
def _skip_training(_: Struct, network: Array, epochs: int) -> int:
    return 0


@dataclass(frozen=True, eq=False)
class Weights(Reals):
    """The space of a fixed network's weights, which can also be trained in place."""

    # Given the epochs, makes a routine (genome, scratch network) that trains a genome in place.
    training: Any = None
    network_length: int = 0


class LayeredCode(TrainedCode):
    """An encoding for a multilayer perceptron of fixed structure."""

    hidden: Widths
    shortcuts: bool
    activation: Activation
    weight_range: Positive

    def most_hidden(self) -> int:
        return sum(self.hidden)

    def layout(self, networks: Networks) -> tuple[Array, Array]:
        """A network without weights, and the places of its weights."""
        blank = networks.row()
        clear_network(networks.shape, blank)
        nodes_of(networks.shape, blank)[: networks.hidden, ACTIVATION] = ACTIVATIONS.index(
            self.activation
        )
        marked = networks.row()
        nodes = nodes_of(networks.shape, marked)
        ends = FIRST_INPUT + np.cumsum([0, networks.inputs, *self.hidden, networks.outputs])
        nodes[:, BIAS] = 1
        for layer in range(1, len(ends) - 1):
            rows = slice(ends[layer] - ends[1], ends[layer + 1] - ends[1])
            nodes[rows, ends[0 if self.shortcuts else layer - 1] : ends[layer]] = 1
        return blank, np.flatnonzero(marked)

    def _weight_decoder(self, space: Space, epochs: int, writes_back: bool) -> Routine:
        blank, places = self.layout(networks_of(space))
        train = self.training(space) if epochs else Routine(_skip_training, Struct()).link(blank, 0)
        bound = self.weight_range * writes_back
        return Routine(
            _set_weights,
            _WeightDecoder(blank=blank, places=places, epochs=epochs, bound=bound, train=train),
        )

    def _box(self, space: Space, further: int = 0) -> Reals:
        count = len(self.layout(networks_of(space))[1])
        return Reals.between(-self.weight_range, self.weight_range, count + further)


class RealWeights(LayeredCode, RealCode):
    """Encodes each weight as a real number."""

    lamarckian: bool

    @model_validator(mode="after")
    def _keep_fronts_repeatable(self) -> Self:
        if self.lamarckian and len(self.objectives) > 1:
            raise ValueError("encoding.lamarckian takes one objective")
        return self

    def genome_space(self, space: Space) -> Reals:
        reals = RealCode.genome_space(self, self._box(space))
        return Weights(
            reals.length,
            reals.box,
            lambda epochs: self._weight_decoder(space, epochs, True),
            space.length,
        )

    def decoder(self, space: Space) -> Routine:
        return self._weight_decoder(space, self.epochs, self.lamarckian)

    def encode(self, space: Space, point: Any) -> Array:
        blank, places = self.layout(networks_of(space))
        rest = point.copy()
        rest[places] = rest[:2] = 0
        if (rest != blank).any():
            raise ValueError("its nodes or connections are not this encoding's")
        return self._box(space).from_values(point[places])


class _Chain(Struct):
    first: Routine
    between: Array
    second: Routine


@kernel
def _decode_twice(chain: _Chain, genome: Array, network: Array) -> None:
    chain.first(genome, chain.between)
    chain.second(chain.between, network)


class BitWeights(LayeredCode):
    """Encodes each weight in Gray code."""

    bits: Annotated[Count, Field(le=52)]

    def genome_space(self, space: Space) -> Space:
        return GrayCode(bits=self.bits).genome_space(self._box(space))

    def decoder(self, space: Space) -> Routine:
        weights = self._box(space).row()
        chain = _Chain(
            first=GrayCode(bits=self.bits)
            .decoder(self._box(space))
            .link(self.genome_space(space).row(), weights),
            between=weights,
            second=self._weight_decoder(space, self.epochs, False).link(weights, space.row()),
        )
        return Routine(_decode_twice, chain)


class _PlasticDecoder(Struct):
    place: Routine
    weights: Array
    rule: Array
    rule_scale: float
    bound: float
    net: SparseNetwork
    rows: Blocks
    epochs: int


@kernel
def _apply_rule(decoder: _PlasticDecoder, block: int) -> None:
    """A hidden node's target is the first output's."""
    net, counted = decoder.net, decoder.rows.weights[block, 0]
    forward(net, decoder.rows.inputs[block])
    for at in range(net.count):
        out = net.values[net.columns[at]]
        wanted = decoder.rows.targets[block, max(0, at - net.count + net.shape.outputs)]
        for link in links_of(net, at):
            source = net.values[net.sources[link]]
            weight = net.weights[link]
            change = 0.0
            for i in range(len(out)):
                change += counted[i] * local_change(
                    decoder.rule, weight, source[i], out[i], wanted[i]
                )
            net.weights[link] = min(max(weight + change, -decoder.bound), decoder.bound)


@kernel
def _decode_and_learn(decoder: _PlasticDecoder, genome: Array, network: Array) -> None:
    count = len(decoder.weights)
    for gene in range(count):
        decoder.weights[gene] = genome[gene] * (genome[count + gene] > -0.5 * decoder.bound)
    for term in range(len(decoder.rule)):
        # Cubed, so that most of the range is near 0, where most of a good rule's terms are.
        decoder.rule[term] = decoder.rule_scale * (genome[2 * count + term] / decoder.bound) ** 3
    decoder.place(decoder.weights, network)
    load_network(decoder.net, network)
    for _ in range(decoder.epochs):
        for block in range(len(decoder.rows.counts)):
            _apply_rule(decoder, block)
    store_weights(decoder.net, network)


class PlasticCode(LayeredCode, RealCode):
    """The starting weights, a gate for each, and the rule by which they then change."""

    rule_epochs: Annotated[Whole, Field(le=1000)]
    rule_scale: Positive

    def evaluation_cost(self) -> int:
        return super().evaluation_cost() + 10 * self.rule_epochs

    def genome_space(self, space: Space) -> Reals:
        return RealCode.genome_space(self, self._box(space, self._box(space).length + len(TERMS)))

    def decoder(self, space: Space) -> Routine:
        networks, weights = networks_of(space), self._box(space).row()
        examples = examples_in(networks)
        rows = scaled_blocks(examples, examples.mixed[:TRAINING_ROWS], np.float32, MINIBATCH_ROWS)
        decoder = _PlasticDecoder(
            place=self._weight_decoder(space, self.epochs, False).link(weights, space.row()),
            weights=weights,
            rule=np.zeros(len(TERMS)),
            rule_scale=self.rule_scale,
            bound=self.weight_range,
            net=sparse_network_for(networks, MINIBATCH_ROWS, np.float32),
            rows=rows,
            epochs=self.rule_epochs,
        )
        return Routine(_decode_and_learn, decoder)

    def artifacts(self, space: Space, genome: Array) -> dict[str, str]:
        rule = self.rule_scale * (genome[-len(TERMS) :] / self.weight_range) ** 3
        return {"rule.txt": f"{rule_text(rule)}\n"}
