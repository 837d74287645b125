from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from evorun.engine.search import Search
from evorun.gp.algorithms.fitting import fit, leave_one_out_error, load, rescale
from evorun.gp.algorithms.simplifier import simplify
from evorun.gp.genomes.tree_grammar import symbol_of
from tests.helpers import experiment, finish, searched, summary, table, task_for

TYPED = (
    "problem=formula problem.expression=a*b problem.functions=[add,sin,lt,and,not,if] algorithm=gp"
)
MUTATIONS = ["subtree", "point", "hoist", "shrink", "permutation", "mixed"]


def parts(words, seed=0):
    planned = experiment(words)
    trees = planned.encoding.genome_space(planned.problem.space)
    return planned, trees, task_for(trees, seed=seed)


def tree_for(planned, text):
    return planned.encoding.encode(planned.problem.space, planned.problem.point(text))


def depth_if_legal(trees, genome):
    depths = []
    for branch, tree in zip(trees.branches, genome.reshape(len(trees.branches), -1), strict=True):
        pending = [(branch.kind, 0)]
        for gene in tree[1 : 1 + tree[0]]:
            (kind, depth), symbol = pending.pop(), trees.symbols[symbol_of(gene)]
            assert symbol.returns == kind
            assert symbol_of(gene) in branch.symbols
            pending += [(each, depth + 1) for each in symbol.takes[::-1]]
            depths.append(depth)
        assert not pending
        assert not tree[1 + tree[0] :].any()
    return max(depths)


@pytest.mark.parametrize("mutation", MUTATIONS)
@given(
    seed=st.integers(0, 999),
    size=st.integers(1, 40),
    depth=st.integers(1, 8),
    method=st.sampled_from(["ramped", "full", "grow", "uniform"]),
)
def test_every_offspring_is_legal(mutation, seed, size, depth, method):
    limits = (
        f"algorithm.max_size={size} algorithm.max_depth={depth} algorithm.initialisation={method}"
    )
    planned, trees, task = parts(
        f"{TYPED} {limits} algorithm.defined_functions={seed % 3} operators/mutation={mutation}",
        seed,
    )
    family = task.starting_batch(2).genomes
    cross, mutate = (planned.operators[role].routine(trees) for role in ("crossover", "mutation"))
    for _ in range(8):
        assert max(depth_if_legal(trees, each) for each in family) <= depth
        before = np.count_nonzero(family)
        cross(task.rng, family)
        assert np.count_nonzero(family) == before
        mutate(task.rng, family[0], 1.0)


def test_full_trees_are_full_and_grown_ones_are_not():
    words = (
        "problem=formula problem.functions=[add] encoding.initial_depth=4 algorithm.initialisation="
    )
    full, grown = (
        set(parts(words + m)[2].starting_batch(200).genomes[:, 0]) for m in ("full", "grow")
    )
    assert full == {31}
    assert {3, 5, 7, 9} < grown


def test_uniform_shapes_are_equally_likely():
    words = "problem=formula problem.functions=[add,mul,sin] algorithm=gp algorithm.max_size=5"
    _, trees, task = parts(f"{words} algorithm.initialisation=uniform")
    shapes = Counter(
        tuple(trees.grammar.arities[symbol_of(gene)] for gene in tree[1:])
        for tree in task.starting_batch(10_000).genomes
        if tree[0] == 5
    )
    # The Motzkin number.
    assert len(shapes) == 9
    assert chisquare(list(shapes.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("mutation", "outcomes"),
    [
        ("permutation", {"(sub b (sin a))", "(sub (sin a) b)"}),
        ("hoist", {"(sub (sin a) b)", "(sin a)", "a", "b"}),
    ],
)
def test_mutations_by_hand(mutation, outcomes):
    planned, trees, task = parts(
        f"problem=formula problem.expression=a*b algorithm=gp operators/mutation={mutation}"
    )
    mutate, children = (
        planned.operators["mutation"].routine(trees),
        np.tile(tree_for(planned, "sin(a) - b"), (300, 1)),
    )
    for child in children:
        mutate(task.rng, child, 1.0)
    assert {trees.texts(child)[0] for child in children} == outcomes


def test_size_bias_moves_smaller_subtrees():
    def mean_change(bias):
        planned, trees, task = parts(
            f"{TYPED} algorithm.initialisation=full operators.crossover.size_bias={bias}"
        )
        genomes, cross = (
            task.starting_batch(400).genomes,
            planned.operators["crossover"].routine(trees),
        )
        before = genomes[:, 0].copy()
        for first in range(0, 400, 2):
            cross(task.rng, genomes[first : first + 2])
        return np.abs(genomes[:, 0] - before).mean()

    assert mean_change(2) < 0.5 * mean_change(0)


NOISY = (
    "problem=formula problem.noise=0.5 algorithm=gp "
    "algorithm.population=300 termination.generations=30"
)


@pytest.mark.parametrize("control", ["parsimony=0.003", "tarpeian=0.5", "max_size=12"])
def test_bloat_is_held_back(control):
    def size(words):
        return np.median(
            [finish(Search(experiment(words), seed))[0][-1]["mean_size"] for seed in range(5)]
        )

    assert size(f"{NOISY} algorithm.{control}") < 0.6 * size(NOISY)


def test_lazy_tournaments_spare_those_that_never_compete():
    search = searched(
        experiment(f"{NOISY} algorithm.lazy_tournaments=true operators.selection.size=2")
    )
    assert search.run_state.evaluations / 9000 == pytest.approx(1 - np.exp(-2), abs=0.02)


@pytest.mark.parametrize("saving", ["sample_rows=200", "lazy_tournaments=true", "tarpeian=0.3"])
def test_savings_resume_exactly_and_still_learn(evorun, saving):
    words = (
        "problem=formula problem.noise=0.1 problem.rows=4000 "
        f"algorithm=gp algorithm.{saving} report=false"
    )
    evorun(f"{words} termination.evaluations=20000 output=whole")
    evorun(f"{words} termination.evaluations=4321 output=parts workers=1")
    evorun("resume parts termination.evaluations=20000")
    assert summary("parts")["metrics"] == summary("whole")["metrics"]
    assert summary("whole")["metrics"]["test_r2"] > 0.97
    assert evorun("verify whole").status == 0


def test_defined_functions_by_hand():
    planned, trees, _ = parts("problem=parity problem.bits=2")
    number = {symbol.name: at for at, symbol in enumerate(trees.symbols)}
    branches = ["and or arg0 arg1 nand arg0 arg1", "adf0 arg1 arg0", "adf1 d0 nand d1 d1"]
    rows = trees.row().reshape(3, -1)
    for row, text in zip(rows, map(str.split, branches), strict=True):
        row[: 1 + len(text)] = len(text), *map(number.get, text)
    point = planned.problem.space.row()
    planned.encoding.decoder(planned.problem.space)(rows.ravel(), point)
    assert planned.problem.solution(point) == "_1 = nand(d1, d1); And(Or(_1, d0), nand(_1, d0))"
    assert planned.problem.metrics(point)["train_error_rate"] == 0


def test_tree_schemata_are_counted(evorun, tmp_path):
    (tmp_path / "start").write_text("x + x*x\nx + 1\n\nsin(x)\nx*(x + 2)\n")
    patterns = "schemata.patterns=[(add * *),(add x (mul * *)),(= = =),(sin =)]"
    evorun(
        "problem=formula algorithm=gp algorithm.population=4 "
        "initial=start termination.generations=2 output=run",
        patterns,
    )
    rows = table("run/schemata.csv")[:4]
    assert [(row["count"], row["order"]) for row in rows] == [
        ("2", "1"),
        ("1", "3"),
        ("1", "0"),
        ("1", "1"),
    ]
    for bad in ("(add *)", "add", "(x *)", "(sin *) *", "()", "((sin *))"):
        evorun("problem=formula algorithm=gp", f"schemata.patterns=[{bad}]").assert_refused(
            "is not a tree"
        )


@pytest.fixture(scope="module")
def memetic():
    planned = experiment(
        "problem=formula problem.expression=3*exp(0.7*x)-2 "
        "problem.noise=0.01 problem.rows=50 problem.split=[1]"
    )
    return planned, Search(planned, 0).state.breeder.workspaces[0]


def test_scaling_and_fitting_reach_least_squares(memetic):
    from scipy.optimize import curve_fit

    planned, workspace = memetic
    rows, tree = planned.problem.examples.train, tree_for(planned, "0 + 1*exp(1.5*x)")
    x, y = rows.inputs[:, 0], rows.targets
    load(workspace.fitter, tree, workspace.simplifier.fixed)
    error = rescale(workspace.fitter, tree)
    assert tree[[4, 2]].view(float) == pytest.approx(np.polyfit(np.exp(1.5 * x), y, 1), rel=1e-4)
    fit(workspace.fitter, tree, error, 30, np.inf)
    best, _ = curve_fit(lambda x, a, b, c: a + b * np.exp(c * x), x, y, [-2, 3, 0.7])
    assert tree[[2, 4, 7]].view(float) == pytest.approx(best, rel=5e-3)


def test_the_left_out_error_is_that_of_leaving_each_row_out(memetic):
    planned, workspace = memetic
    rows, tree = planned.problem.examples.train, tree_for(planned, "0 + 1*x")
    x, y = rows.inputs[:, 0], rows.targets
    load(workspace.fitter, tree, workspace.simplifier.fixed)
    rescale(workspace.fitter, tree)
    misses = [
        np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), 1), x[i]) - y[i] for i in range(50)
    ]
    assert leave_one_out_error(workspace.fitter) == pytest.approx(
        np.sum(np.square(misses)), rel=1e-3
    )


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("(x+0)*1", "x"),
        ("x**2.0 + (x - x)*sin(x)", "(square x)"),
        ("exp(log(x))/(2*3)", "(div x 6.0)"),
        ("1 - x", "(sub 1.0 x)"),
    ],
)
def test_rewriting(memetic, text, short):
    planned, workspace = memetic
    simplify(workspace.simplifier, tree := tree_for(planned, text), 1)
    assert planned.encoding.genome_space(planned.problem.space).texts(tree) == [short]


@pytest.mark.parametrize(
    "words",
    [
        "problem=parity problem.bits=5",
        "problem=two_spiral algorithm=memetic_gp",
        "problem=formula problem.expression=9.81*a/sqrt(b+c) problem.ranges=[1,5]",
        "problem=formula problem.expression=10000+sin(3*x)",
        "problem=formula problem.expression=bell(x-y)*y problem.definitions.bell=exp(-a**2)",
        "problem=formula problem.expression=If(x<y,x,y*y) "
        "problem.functions=[if,lt,mul,add] algorithm=gp",
    ],
)
def test_it_finds_the_exact_answer(words):
    assert any(searched(experiment(words), seed).best.fitness == 0 for seed in range(2))
