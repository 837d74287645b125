import math

import numpy as np
import pytest

from evorun.algorithms.distribution.tree import learn_tree, mutual_information
from evorun.algorithms.distribution.univariate import learn_frequencies
from evorun.engine.search import Search
from tests.helpers import experiment, searched


def state_with(words, genomes):
    """The first half of the members are the selected ones."""
    size = f"problem.bits={len(genomes[0])} algorithm.population={len(genomes)}"
    state = Search(
        experiment(f"problem=onemax algorithm.selected_share=0.5 {size} {words}"), 0
    ).state
    group = state.population
    group.genomes, group.costs[:, 0], group.violations = genomes, range(len(genomes)), 0
    group.size = len(genomes)
    return state


@pytest.mark.parametrize(
    ("name", "model"), [("umda", [0.9, 0.5, 0.1]), ("pbil", [0.55, 0.5, 0.45])]
)
def test_one_update_by_hand(name, model):
    # With ten bits, the margins are 0.1 and 0.9.
    genomes = np.pad([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 1]], ((0, 0), (0, 7)))
    state = state_with(f"algorithm={name}", genomes)
    learn_frequencies(state)
    assert state.probabilities[:3] == pytest.approx(model)


def test_the_tree_by_hand():
    # Bit 2 copies bit 0, and bit 3 is the opposite of bit 1.
    selected = [[0, 0, 0, 1], [0, 1, 0, 0], [1, 0, 1, 1], [1, 1, 1, 0]] * 20
    state = state_with("algorithm=eda_tree", selected + [[1] * 4] * 80)
    learn_tree(state)
    tree = state.tree
    assert mutual_information(tree, 0, 2) == pytest.approx(80 * math.log(2))
    assert mutual_information(tree, 0, 1) == pytest.approx(0, abs=1e-9)
    later, earlier = (3, 1) if tree.parents[3] == 1 else (1, 3)
    assert (tree.parents[2], tree.parents[later]) == (0, earlier)
    assert tree.probabilities[[0, 2, later]].tolist() == [[0.5, 0.5], [0.25, 0.75], [0.75, 0.25]]


@pytest.mark.parametrize("name", ["umda", "pbil", "eda_tree"])
def test_solves_onemax(name):
    words = f"problem=onemax algorithm={name} termination.evaluations=30000"
    assert searched(experiment(words)).best.fitness == 100


def test_only_the_tree_solves_a_loosely_linked_trap_of_pairs():
    def solved(name):
        planned = experiment(f"experiment=linkage algorithm={name}")
        return sum(searched(planned, seed).stop_reason == "target" for seed in range(10))

    assert (solved("eda_tree"), solved("umda")) == (10, 0)
