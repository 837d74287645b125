import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from evorun.problems.agents.cart_pole import fill_derivatives
from hypothesis import given
from hypothesis import strategies as st

from evorun.algorithms.genetic.dpe import zoom
from evorun.encodings.bit_codes import read_code, write_code
from evorun.engine.search import Search
from evorun.neuro.algorithms.neat_operators import add_node, compatibility_distance, cross, mutate
from evorun.neuro.encodings.structure import rewritten
from evorun.neuro.encodings.whole import ENABLED, READER, SOURCE, WEIGHT, genes_of
from evorun.neuro.local_rule import local_change
from evorun.neuro.model import Network
from tests.helpers import ROOT, experiment, finish, module_in, searched, state_of, summary, table

XOR = "problem=parity problem.bits=2"
HOUSES = ROOT / "examples" / "houses.csv"
CODES = ["matrix", "rewriting", "layers", "rich", "cellular"]


def sources_of(planned, genome):
    space, point = planned.problem.space, planned.problem.space.row()
    planned.encoding.decoder(space)(genome, point)
    return [[source for source, _ in node.weights] for node in Network.of(point, space).nodes]


def test_a_matrix_by_hand():
    planned = experiment(
        f"{XOR} encoding=structure_matrix encoding.hidden=2 encoding.select_inputs=true"
    )
    # The first node is read by none, and the last bit bars the second input.
    assert sources_of(planned, np.array([1, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0], np.uint8)) == [
        [0],
        [0, 2],
    ]


def test_rewriting_by_hand():
    rules = np.zeros((15, 4), np.uint8)
    rules[0], rules[1] = (1, 0, 2, 1), (3, 3, 2, 0)
    bits = np.unpackbits(rules.reshape(-1, 1), axis=1)[:, 4:].ravel()
    matrix = [[rewritten(bits, 2, row, column) for column in range(4)] for row in range(4)]
    assert matrix == [[1, 0, 0, 0], [2, 1, 0, 0], [3, 3, 1, 0], [2, 0, 2, 1]]


def test_cells_divide_by_hand():
    planned = experiment(f"{XOR} encoding=structure_cellular")
    trees = planned.encoding.genome_space(planned.problem.space)
    number, genome = {symbol.name: at for at, symbol in enumerate(trees.symbols)}, trees.row()
    steps = "series parallel cut end next cut end end"
    genome[:9] = 8, *map(number.get, steps.split())
    assert sources_of(planned, genome) == [[1], [0], [2, 3], [4]]


def test_layers_by_hand():
    planned = experiment(f"{XOR} encoding=structure_rich encoding.widest=2")
    genes = [[1.0, 0, 0, 0, 0], [0.5, 0, 0, 0, 0], [0, 0, 1, 0, 0]]
    assert sources_of(planned, np.ravel(genes)) == [[0, 1], [0, 1], [2, 3], [0, 1, 4]]


@pytest.mark.parametrize(
    "words",
    [
        *(f"problem.bits=4 encoding=structure_{code}" for code in CODES),
        "problem.bits=4 algorithm=epnet termination.evaluations=300",
        "problem.bits=4 algorithm=hybrid",
        "problem.bits=3 algorithm=de encoding.activation=step",
        "problem.bits=2 algorithm=de encoding.activation=spiking",
        "problem.bits=3 encoding=network_bits",
        "problem.bits=3 algorithm=dpe",
        "problem.bits=3 encoding=plastic",
        "problem.bits=3 encoding=neurons problem.functions=[add,sub,mul,div]",
        "problem.bits=4 algorithm=ga encoding.epochs=20 encoding.lamarckian=true",
        "problem.bits=4 algorithm=ga encoding.epochs=20 encoding.trainer=rprop",
    ],
)
def test_parity_is_solved_and_the_saved_model_shows_it(evorun, words):
    assert evorun(f"problem=parity {words} report=false output=run").status == 0
    assert summary("run")["metrics"]["train_error_rate"] == 0
    cases = np.array(list(np.ndindex((2,) * int(words[13]))))
    assert (
        module_in("run/best/model.py")["predict"](cases).tolist()
        == (1 - cases.sum(axis=1) % 2).tolist()
    )
    assert evorun("verify run").status == 0


@pytest.mark.parametrize("lamarckian", [True, False])
def test_only_lamarck_writes_training_back(lamarckian):
    planned = experiment(f"{XOR} algorithm=ga encoding.epochs=5 encoding.lamarckian={lamarckian}")
    genome = np.linspace(-1, 1, 17)
    sources_of(planned, genome)
    assert (genome != np.linspace(-1, 1, 17)).any() == lamarckian


def test_size_can_be_weighed_or_be_an_objective(evorun):
    words = (
        "problem=formula problem.expression=a*b+0*c*d "
        "encoding=structure_matrix encoding.select_inputs=true"
    )
    evorun(
        f"{words} encoding.size_weight=0.01 termination.evaluations=2000 output=one report=false"
    )
    assert summary("one")["metrics"]["inputs_used"] == 2
    evorun(
        f"{words} algorithm=nsga2 encoding.objectives=[error,size] "
        "termination.evaluations=1000 output=two"
    )
    sizes = [float(row["f2"]) for row in table("two/best/front.csv")]
    assert len(set(sizes)) > 2
    assert sizes == sorted(sizes, reverse=True)
    assert evorun("verify two").status == 0


def test_the_hybrid_switches_by_its_rule():
    planned = experiment(
        "problem=formula algorithm=hybrid algorithm.switch_gain=1 "
        "algorithm.switch_after=3 termination.generations=30"
    )
    generations, _ = finish(Search(planned, 0))
    first = next(at for at, row in enumerate(generations) if row["training"])
    assert generations[first - 1]["best"] > generations[first - 4]["best"] / 2
    assert generations[first]["best"] < generations[first - 1]["best"]


def test_a_zoom_halves_the_interval_and_keeps_the_points():
    method, state = state_of("dpe", "population=4 bits=3 smoothing=1", 1)
    codes = state.breeder.population
    codes.size = 4
    for genome, number in zip(codes.genomes, (2, 3, 4, 5), strict=True):
        write_code(genome, number)
    zoom(state, 0)
    assert (state.lows[0], state.widths[0], method.bits) == (-50, 100, 3)
    assert [read_code(genome) // 2 for genome in codes.genomes] == [0, 1, 2, 3]
    assert (
        searched(
            experiment(
                "problem=sphere problem.dimension=3 algorithm=dpe termination.evaluations=1e5"
            )
        ).best.fitness
        < 1e-6
    )


def neat_state(seed=0, words=""):
    planned = experiment(f"{XOR} algorithm=neat {words}")
    return planned, Search(planned, seed).state


def test_neat_by_hand():
    planned, state = neat_state()
    one, other = state.batch.genomes[:2]
    genes_of(one)[:, WEIGHT], genes_of(other)[:, WEIGHT] = (1, 2, 3), (2, 2, 1)
    add_node(state.settings.mutator, one, 1)
    assert genes_of(one)[:, [WEIGHT, ENABLED]].tolist() == [[1, 1], [1, 1], [2, 0], [3, 1], [2, 1]]
    assert sources_of(planned, one) == [[0], [1, 2]]
    assert compatibility_distance(one, other, 0.4) == pytest.approx(2 + 0.4 * 1)
    add_node(state.settings.mutator, other, 1)
    assert compatibility_distance(one, other, 0.0) == 0


@given(st.integers(0, 999))
def test_link_genes_stay_sorted_and_lead_upwards(seed):
    _, state = neat_state(
        seed,
        "algorithm.node_chance=0.4 algorithm.link_chance=0.7 "
        "encoding.max_hidden=5 encoding.max_new_connections=20",
    )
    one, other = state.batch.genomes[:2]
    for _ in range(40):
        mutate(state.settings.mutator, state.rng, one)
        cross(state.rng, one, other)
        one, other = other, one
    ends = list(map(tuple, genes_of(one)[:, [READER, SOURCE]]))
    assert ends == sorted(set(ends))
    assert all(source < reader for reader, source in ends)
    assert {source for _, source in ends if source > 0} <= {reader for reader, _ in ends}
    assert len({reader for reader, _ in ends}) <= 6


def test_neat_solves_xor_quickly_and_balances_two_poles():
    runs = [searched(experiment(f"{XOR} algorithm=neat"), seed) for seed in range(20)]
    assert all(run.best.fitness == 0 for run in runs)
    assert np.mean([run.run_state.evaluations for run in runs]) < 6000
    assert searched(experiment("problem=cart_pole")).best.fitness == 100_000


def test_the_cart_follows_barto_sutton_and_anderson():
    angle, turn, force, derivatives = 0.2, 0.7, 3.0, np.zeros(4)
    fill_derivatives(np.array([0, 0, angle, turn]), force, derivatives)
    push = (force + 0.05 * turn**2 * np.sin(angle)) / 1.1
    swing = (9.8 * np.sin(angle) - np.cos(angle) * push) / (
        0.5 * (4 / 3 - 0.1 * np.cos(angle) ** 2 / 1.1)
    )
    assert derivatives == pytest.approx(
        [0, push - 0.05 * swing * np.cos(angle) / 1.1, turn, swing], rel=1e-3
    )


def test_an_evolved_rule_learns_unseen_tasks_nearly_as_the_delta_rule_does():
    assert (
        local_change(np.arange(1.0, 11), 2, 3, 5, 7)
        == 2 + 6 + 15 + 28 + 30 + 60 + 98 + 120 + 189 + 350
    )
    search = searched(experiment("problem=learning_rule termination.evaluations=10000"))
    scores = search.problem.metrics(search.best_point)
    assert scores["unseen_score"] > scores["delta_rule_unseen_score"] - 5 > 85


@pytest.mark.parametrize("name", ["vote", "rank", "rls"])
def test_an_ensemble_predicts_what_its_metric_says(evorun, name):
    words = (
        f"problem=classification problem.file={HOUSES} problem.target=heating problem.shuffle=false"
    )
    evorun(f"{words} termination.evaluations=60 report=false output=run")
    predicted = pd.read_csv(
        io.StringIO(evorun(f"predict run/best/ensemble_{name}.json {HOUSES}").out)
    )
    assert (predicted["prediction"] != predicted["heating"])[192:].mean() == summary("run")[
        "metrics"
    ][f"{name}_test_error_rate"]
    assert list(module_in(f"run/best/ensemble_{name}.py")["predict"](predicted)) == list(
        predicted["prediction"]
    )


def test_each_repeat_of_gasen_trains_its_own_networks(evorun):
    evorun("problem=formula problem.noise=0.2 algorithm=gasen repeats=2 output=study report=false")
    assert len({row["all_test_nrmse"] for row in table("study/runs.csv")}) == 2
    assert evorun("verify study").status == 0


def test_gasen_scores_the_mean_of_its_choice(evorun):
    evorun("problem=formula problem.noise=0.2 algorithm=gasen output=run report=false")
    found, data = summary("run"), experiment("problem=formula problem.noise=0.2").problem.task.data
    scale = data.validation.targets.std() / data.train.targets.std()
    assert found["best_fitness"] == pytest.approx(found["metrics"]["validation_nrmse"] * scale)
    assert 0 < found["metrics"]["networks"] < 20


def test_a_damaged_model_is_refused(evorun):
    evorun(f"{XOR} algorithm=neat output=run report=false")
    model = Path("run/best/model.json")
    model.write_text(
        model.read_text().replace("[\n                0,", "[\n                99999,")
    )
    evorun(f"predict run {HOUSES}").assert_refused("only the inputs and earlier nodes")
