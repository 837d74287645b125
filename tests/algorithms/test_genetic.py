"""Replacement, niching, adaptive rates and the trace."""

import re
from pathlib import Path

import numpy as np
import pytest

from evorun import registry
from evorun.algorithms.genetic.adaptive_ga import adapt_rates
from evorun.algorithms.genetic.sharing import share_fitness
from evorun.encodings.reals import Reals
from evorun.engine.search import Search
from tests.helpers import PythonProblem, experiment, results, searched

LINE = "problem=sphere problem.dimension=1 algorithm=ga algorithm.population=4"


def state_with(words, genes, costs):
    state = Search(experiment(words), 0).state
    group = state.population
    group.genomes[:, 0], group.costs[:, 0], group.violations, group.size = genes, costs, 0, 4
    return state


def admit(state, genes, costs):
    children = state.batch
    children.genomes[:2, 0], children.costs[:2, 0], children.violations = genes, costs, 0
    children.size = 2
    state.replace(state.rng, children, state.population)
    return state.population.genomes[:, 0].tolist()


def test_steady_state_replaces_the_worst_unless_the_child_is_worse():
    state = state_with(f"{LINE} algorithm.replacement=steady_state", [1, 2, 3, 4], [1, 9, 3, 4])
    assert admit(state, [50, 60], [2, 5]) == [1, 50, 3, 4]


def test_a_crowding_child_challenges_only_its_nearest():
    words = f"{LINE} algorithm.replacement=crowding algorithm.crowding_window=99"
    state = state_with(words, [-90, -30, 30, 90], [1, 9, 3, 4])
    assert admit(state, [35, -80], [2, 2]) == [-90, -30, 35, 90]


def test_sharing_by_hand():
    # The radius is 20 of the range's 200: two members 5 apart each count 0.75 for the other.
    state = state_with(f"{LINE} algorithm.sharing_radius=0.1", [0, 5, 50, 90], [7] * 4)
    niches = state.select.data.niches
    share_fitness(niches, state.population)
    assert -4 * niches.shared.costs[:, 0] == pytest.approx([1 / 1.75, 1 / 1.75, 1, 1])


@pytest.mark.parametrize(
    ("words", "peaks"),
    [
        ("", 1),
        ("algorithm.replacement=crowding operators.selection.size=1", 5),
        ("algorithm.sharing_radius=0.1 operators/selection=sus", 5),
    ],
)
def test_niching_holds_all_five_peaks_where_the_plain_method_keeps_one(words, peaks):
    waves = PythonProblem(
        domain=Reals.between(0, 1, 1), function=lambda x: np.sin(5 * np.pi * x[0]) ** 6, upward=True
    )
    words = f"{LINE} algorithm.population=100 operators.mutation.rate=0.02 {words}"
    search = searched(experiment(f"{words} termination.generations=150", problem=waves))
    members = np.bincount((5 * search.state.population.genomes[:, 0]).astype(int))
    assert (members >= 8).sum() == peaks


def test_adaptive_rates_by_hand():
    words = f"{LINE} algorithm=adaptive_ga operators.mutation.rate=0.005"
    # The best cost is 0 and the mean 4, so d is 0, 0.25, 1 and 1.
    state = state_with(words, 0, [0, 1, 6, 9])
    state.parents = [0, 2, 1, 3]
    adapt_rates(state)
    assert state.mutation_rates == pytest.approx([0.005, 0.5, 0.125, 0.5])
    assert state.crossover_probabilities == pytest.approx([0, 0, 0.225, 0.225])


@pytest.mark.parametrize("algorithm", ["ga", "adaptive_ga"])
def test_the_trace_tells_what_really_happens_and_changes_nothing(evorun, algorithm):
    words = (
        f"experiment=schema_theorem algorithm={algorithm} report=false termination.generations=4"
    )
    evorun(f"{words} operators.mutation.rate=0.1 trace=3 output=traced")
    evorun(f"{words} operators.mutation.rate=0.1 trace=null output=plain")
    assert results("traced") == results("plain")
    children = []
    for family in Path("traced/trace.txt").read_text().split("\n\n")[2:]:
        first, second = (p.split("|") for p in re.findall(r"parent +(\S+)", family))
        crossed = [first[:1] + second[1:], second[:1] + first[1:]]
        assert [c.split("|") for c in re.findall(r"child +(\S+)", family)] == crossed
        for verb, bits, flips in re.findall(
            r"(child|mutated) +(\S+)(?:  flips gene (.*))?", family
        ):
            bits = [int(bit) for bit in bits.replace("|", "")]
            if verb == "mutated":
                assert flips == ", ".join(
                    map(str, np.flatnonzero(np.not_equal(children.pop(), bits)) + 1)
                )
            children.append(bits)
    with np.load("traced/checkpoint.npz") as checkpoint:
        assert checkpoint["population.genomes"].tolist() == children


OPERATORS = [
    f"{plugin.group}={plugin.name} {problem}"
    for role in registry.OPERATOR_ROLES
    for plugin in registry.plugins(f"operators/{role}")
    for genome, problem in (
        ("reals", "problem=sphere problem.dimension=8"),
        ("bits", "problem=onemax"),
        ("permutation", "problem=tsp problem.cities=20"),
        ("categories", "problem=colouring"),
    )
    if plugin.accepts(genome)
]


@pytest.mark.parametrize("words", OPERATORS)
def test_every_operator_helps_the_ga_past_random_search(words):
    def cost(words):
        return searched(experiment(f"{words} termination.evaluations=20000")).run_state.best.costs[
            0, 0
        ]

    assert cost(f"algorithm=ga {words}") < cost(f"algorithm=random {words.partition(' ')[2]}")


def test_steady_state_finds_the_worst_again_after_the_costs_change():
    state = state_with(f"{LINE} algorithm.replacement=steady_state", [1, 2, 3, 4], [1, 9, 3, 4])
    admit(state, [50, 60], [2, 5])
    state.population.costs[0] = 7
    state.replace.data.costs_changed()
    assert admit(state, [70, 80], [6, 5]) == [80, 50, 3, 4]
