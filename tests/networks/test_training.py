import numpy as np
import pytest

from evorun.engine.population import copy_population
from evorun.engine.random import seeded_stream
from evorun.engine.search import Search
from evorun.neuro import training as trainers
from evorun.neuro.algorithms.epnet import draw_rank
from evorun.neuro.algorithms.epnet_mutations import UPDATE_RATE, anneal, measure_importance
from evorun.neuro.algorithms.epnet_state import Stage
from evorun.neuro.editing import delete_node, split_node
from evorun.neuro.ensembles import recursive_least_squares
from evorun.neuro.model import Network
from evorun.neuro.propagation import load_network, propagate_errors, sparse_network_for, total_error
from evorun.neuro.scaling import scaled_blocks
from evorun.neuro.scoring import network_outputs
from evorun.neuro.space import (
    ACTIVATION,
    IDENTITY,
    LOGISTIC,
    RELU,
    Networks,
    count_parts,
    nodes_of,
)
from tests.helpers import ROOT, experiment, set_scores, task_for

HOUSES = (
    f"problem=classification problem.file={ROOT}/examples/houses.csv "
    "problem.target=heating algorithm=epnet"
)


def network_of(inputs, *nodes):
    space = Networks.of(inputs, len(nodes) - 1, 1, IDENTITY)
    listed = [{"activation": a, "bias": b, "weights": w} for a, b, w in nodes]
    return space, Network(nodes=listed).row(space)


def random_network(words=HOUSES):
    problem = experiment(f"{words} encoding.initial_hidden=[4,4]").problem
    return problem, task_for(problem.space).starting_batch(1).genomes[0]


def test_a_forward_pass_by_hand():
    space, row = network_of(
        2,
        ("tanh", 0.5, [(0, 1), (1, -2)]),
        ("step", -1, [(0, 1), (2, 1)]),
        ("identity", 1, [(1, 3), (2, 2), (3, 4)]),
    )
    assert network_outputs(space, row, np.array([[1.0, 0], [1, 1]]))[:, 0] == pytest.approx(
        [5 + 2 * np.tanh(1.5), 4 + 2 * np.tanh(-0.5)]
    )


def test_spikes_by_hand():
    # A current of 0.5 gives potentials of 0.5, 0.875 and 1.156, so every third tick fires.
    space, row = network_of(1, ("spiking", 0, [(0, 1)]), ("identity", 0, [(1, 1)]))
    assert network_outputs(space, row, np.array([[0.2], [0.5], [1.0]]))[:, 0] == pytest.approx(
        [0, 1 / 3, 1]
    )


def test_the_gradient_matches_differences():
    problem, row = random_network()
    nodes_of(problem.space.shape, row)[:3, ACTIVATION] = LOGISTIC, RELU, IDENTITY
    rows = scaled_blocks(problem.examples, problem.examples.train, float)
    load_network(net := sparse_network_for(problem.space, rows.inputs.shape[2], float), row)
    propagate_errors(net, rows, 0, 0.0)
    trainers.add_gradient(net, gradient := np.zeros(net.links))
    for link in range(net.links):
        errors = []
        for step in (1e-6, -2e-6):
            net.weights[link] += step
            errors.append(total_error(net, rows))
        net.weights[link] += 1e-6
        assert -2 * gradient[link] == pytest.approx((errors[0] - errors[1]) / 2e-6, abs=1e-4)


def line_after(method, epochs):
    """The bias and the weight of one linear unit, from 0 and 0.5, where the answer is 0 and 1."""
    examples = experiment(
        "problem=formula problem.expression=x problem.rows=16 problem.split=[1] algorithm=epnet"
    ).problem.examples
    space, row = network_of(1, ("identity", 0, [(0, 0.5)]))
    trainers.training(
        trainers.trainer_for(space, examples, examples.train, method, 0.0), method, row
    )(row, epochs)
    return row[-3:-1]


def test_one_step_of_each_trainer():
    assert line_after("backprop", 1) == pytest.approx([0, 0.5 + 0.1 * 0.5], abs=1e-6)
    assert line_after("rprop", 2)[1] == pytest.approx(0.5 + 0.02 + 0.024)
    # The error is 16 * 0.25, and the damping a tenth of it.
    assert line_after("lm", 1) == pytest.approx([0, 0.5 + 8 / 16.4], abs=1e-5)
    for method in ("backprop", "rprop", "lm"):
        assert line_after(method, 300) == pytest.approx([0, 1], abs=1e-3)


def test_a_split_keeps_the_outputs_and_a_deletion_undoes_the_count():
    problem, row = random_network()
    space, inputs = (
        problem.space,
        np.random.default_rng(0).standard_normal((9, problem.space.inputs)),
    )
    before = network_outputs(space, row, inputs)
    split_node(space.shape, nodes_of(space.shape, row), 1, 0.3)
    assert count_parts(space.shape, row)[0] == 5
    np.testing.assert_allclose(network_outputs(space, row, inputs), before, atol=1e-14)
    delete_node(space.shape, nodes_of(space.shape, row), 0)
    assert nodes_of(space.shape, row)[:5, ACTIVATION].astype(bool).tolist() == [True] * 4 + [False]


def test_importance_by_its_formula_and_annealing_never_worsens():
    planned = experiment(
        "problem=formula problem.expression=a+b*b problem.rows=40 problem.split=[1] algorithm=epnet"
    )
    problem, state = planned.problem, Search(planned, 0).state
    row = problem.point({"nodes": [{"activation": "identity", "bias": 0, "weights": [(0, 0.5)]}]})
    measure_importance(state.mutator, row)
    (a, b), (y,) = state.mutator.rows.inputs[0, :, :40], state.mutator.rows.targets[0, :, :40]
    for column, weight, source in ((2, 0.5, a), (3, 0, b)):
        asked = weight + UPDATE_RATE * (y - 0.5 * a) * source
        expected = abs(asked.sum()) / np.sqrt(((asked - asked.mean()) ** 2).sum())
        assert state.mutator.importance[-1, column] == pytest.approx(expected, rel=1e-4)
    before = problem.metrics(row)["train_nrmse"]
    anneal(state.mutator, state.rng, row)
    assert problem.metrics(row)["train_nrmse"] < before


def test_ranks_are_drawn_in_proportion():
    rng = seeded_stream(0)
    assert np.bincount([draw_rank(rng, 3) for _ in range(12_000)]) / 2000 == pytest.approx(
        [3, 2, 1], abs=0.1
    )


def epnet_at_selection(words):
    """Three trained members with the costs 1, 2 and 3, all marked as failures."""
    planned = experiment(f"{HOUSES} algorithm.population=3 algorithm.epochs=1 {words}")
    state = Search(planned, 0).state
    set_scores(state.batch, [1.0, 2.0, 3.0])
    copy_population(state.batch, state.population)
    state.stage = Stage.SELECTION
    return planned.algorithm, state


def offered(method, state, costs):
    """One step: its stage, and the hidden nodes of its last offspring."""
    method.ask(state)
    stage, offspring = state.stage, state.batch.genomes[state.batch.size - 1]
    assert state.batch.size == len(costs)
    set_scores(state.batch, costs)
    method.tell(state)
    return stage, count_parts(state.mutator.net.shape, offspring)[0]


def test_epnet_tries_its_mutations_in_order():
    method, state = epnet_at_selection("encoding.initial_hidden=[3,3]")
    assert [offered(method, state, costs) for costs in ([9.0], [9.0], [9.0], [8.0, 7.0])] == [
        (Stage.ANNEALING, 3),
        (Stage.NODE_DELETION, 2),
        (Stage.CONNECTION_DELETION, 3),
        (Stage.ADDITION, 4),
    ]
    assert state.population.costs[:, 0].tolist() == [1, 2, 7]
    assert (state.log.node_splits_accepted, state.log.connection_additions_accepted) == (1, 0)
    state.succeeded = True
    assert offered(method, state, [9.0])[0] == Stage.FURTHER_TRAINING
    assert (state.population.costs[state.parent, 0], state.succeeded[state.parent]) == (9, False)


def test_epnet_skips_the_mutations_that_cannot_be_applied():
    # The last hidden node is never deleted, and a full network has no room to grow.
    method, state = epnet_at_selection(
        "encoding.initial_hidden=[1,1] encoding.max_hidden=1 encoding.density=1"
    )
    assert [offered(method, state, [9.0])[0] for _ in range(3)] == [
        Stage.ANNEALING,
        Stage.CONNECTION_DELETION,
        Stage.FURTHER_TRAINING,
    ]


def test_the_final_training_stays_out_of_the_population():
    method, state = epnet_at_selection("")
    state.evaluations = state.final_training_at
    assert offered(method, state, [0.5])[0] == Stage.FINAL_TRAINING
    assert (state.population.costs[:, 0].tolist(), state.stage) == ([1, 2, 3], Stage.SELECTION)


def test_recursive_least_squares_is_ridge_regression_towards_equal_shares():
    members, wanted = np.split(np.random.default_rng(0).standard_normal((50, 5)), [4], axis=1)
    expected = np.linalg.solve(members.T @ members + np.eye(4), members.T @ wanted[:, 0] + 0.25)
    assert recursive_least_squares(members, wanted[:, 0]) == pytest.approx(expected)
