import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from evorun.compiled.blockwise import aligned_zeros
from evorun.engine.scoring import score_points
from evorun.gp import primitives as op
from evorun.gp.code import SIZE, nodes_of, program_of
from evorun.gp.evaluation.derivatives import chain_rule
from evorun.gp.evaluation.graph import add_program, assign_slots, graph_for
from evorun.gp.evaluation.operations import compute
from evorun.gp.evaluation.scoring import outputs_of
from evorun.gp.export.model import ProgramModel
from evorun.gp.export.printing import formula_text
from evorun.gp.export.simplifying import simplified
from evorun.gp.parsing import parse
from evorun.learning.columns import plain_columns
from tests.helpers import experiment, task_for

EVERY_FUNCTION = f"problem.functions=[{','.join(op.OPERATIONS)}]"
AWKWARD = np.array([-2, -1, -0.5, 0, 1e-9, 0.3, 1, 2, 50, np.inf, np.nan])


def program(text, names="xy"):
    return program_of(parse(text, names))


def random_programs(words, count, seed=0):
    planned = experiment(words)
    problem, encoding = planned.problem, planned.encoding
    genomes = (
        task_for(encoding.genome_space(problem.space), seed=seed).starting_batch(count).genomes
    )
    points, decode = problem.space.population(count).genomes, encoding.decoder(problem.space)
    for genome, point in zip(genomes, points, strict=True):
        decode(genome, point)
    return problem, points


def exported(model, inputs):
    exec(model.module(), names := {})
    return names["predict"](inputs)


@pytest.mark.parametrize("name", op.OPERATIONS)
def test_exported_code_computes_what_the_engine_does_even_where_undefined(name):
    arity, call = op.ARITY[op.OPERATIONS[name]], name.capitalize()
    inputs = np.array(np.meshgrid(AWKWARD[:-1], AWKWARD[:-1], [3.0])).reshape(3, -1).T
    formula = f"{call}({', '.join(['log(x)', 'y', 'z'][:arity])})"
    model = ProgramModel(table=plain_columns(list("xyz"), "t"), formula=formula)
    np.testing.assert_allclose(exported(model, inputs), model.predict(inputs), rtol=1e-14)


@pytest.mark.parametrize("name", ["sin", "cos", "exp", "log", "tanh", "pow", "sqrt"])
def test_float32_follows_float64(name):
    chance = np.random.default_rng(0)
    first = np.r_[AWKWARD, chance.uniform(-80, 80, 4000), chance.standard_normal(4000)]
    second = np.r_[chance.integers(-3, 4, 4000), chance.uniform(-3, 3, 4000 + len(AWKWARD))]
    single = np.array([0 * second, first, second], np.float32)
    double = single.astype(float)
    for values in (single, double):
        compute(values, op.OPERATIONS[name], 0, 1, 2, 0)
    np.testing.assert_allclose(single[0], double[0], rtol=2e-5, atol=1e-6)


@pytest.mark.parametrize("operation", [each for each in op.PRIMITIVES if each <= op.IF])
def test_derivatives_match_differences(operation):
    operands = np.random.default_rng(1).uniform(0.1, 0.9, (3, 32))

    def result(rows):
        values = aligned_zeros((4, 32), float)
        values[1:] = rows
        compute(values, operation, 0, 1, 2, 3)
        return values[0]

    for which in range(op.ARITY[operation]):
        step, derivative = 1e-6 * (np.arange(3) == which)[:, None], np.zeros(32)
        chain_rule(
            operation, which, np.ones(32), result(operands), operands[0], operands[1], derivative
        )
        expected = (result(operands + step) - result(operands - step)) / 2e-6
        np.testing.assert_allclose(derivative, expected, atol=1e-6)


def test_a_subtree_is_held_once_and_slots_are_used_again():
    graph = graph_for(50)
    for text in ("(x + y)*x", "sin(x + y)", "(x + y)*x"):
        add_program(graph, program(text))
    # x, y, the sum, the product, the sine and two outputs.
    assert graph.count - 1 == 7
    add_program(graph, program("sin(" * 20 + "x" + ")" * 20))
    assign_slots(graph)
    assert graph.slots.max() <= 4


@pytest.mark.parametrize("encoding", ["tree", "linear", "cartesian", "karva", "neurons"])
def test_a_batch_scores_as_each_program_alone(encoding):
    words = (
        "problem=formula problem.expression=a*b-c problem.rows=700 "
        f"problem.split=[1] {EVERY_FUNCTION}"
    )
    problem, points = random_programs(f"{words} encoding={encoding} problem.size_penalty=0", 1500)
    together, apart = problem.space.population(1500), problem.space.population(1500)
    together.genomes = apart.genomes = points
    problem.objective()(together, 0, 1500)
    objective = problem.objective()
    for member in range(1500):
        objective(apart, member, member + 1)
    np.testing.assert_array_equal(together.costs, apart.costs)
    exact = score_points(problem, points).costs
    valid = np.isfinite(exact) & np.isfinite(together.costs)
    assert valid.mean() > 0.2
    assert np.isclose(together.costs[valid], exact[valid], rtol=1e-3).mean() > 0.9


@pytest.mark.parametrize("bits", [3, 6, 11])
def test_packed_cases_score_as_numbers_do(bits):
    words = (
        f"problem=multiplexer problem.bits={bits} problem.functions=[and,or,not,if,nand,nor,xor]"
    )
    problem, points = random_programs(f"{words} algorithm.defined_functions=1", 60)
    rows = problem.examples.train
    expected = [np.mean(outputs_of(each, rows.inputs, 1)[:, 0] != rows.targets) for each in points]
    assert score_points(problem, points).costs[:, 0].tolist() == expected


def test_text_gives_the_same_nodes_and_the_exports_the_same_values():
    words = (
        f"problem=formula problem.expression=gamma*E2-I {EVERY_FUNCTION} "
        "algorithm=gp encoding.initial_depth=3"
    )
    problem, points = random_programs(words, 150)
    inputs, checked = problem.examples.validation.inputs[:20], 0
    symbols = [sympy.Symbol(name) for name in problem.examples.columns.names]
    for point in points:
        again = problem.point(problem.solution(point))
        values = outputs_of(point, inputs, 1)[:, 0]
        assert again[SIZE] == point[SIZE]
        np.testing.assert_array_equal(outputs_of(again, inputs, 1)[:, 0], values)
        np.testing.assert_allclose(exported(problem.model(point), inputs), values, 1e-9, 1e-12)
        text = problem.artifacts(point)["formula.txt"] if np.isfinite(values).all() else "oo"
        if not any(word in text for word in ("oo", "nan", "Min", "Max", "Piecewise")):
            parsed = sympy.lambdify(symbols, sympy.sympify(text))(*inputs.T)
            np.testing.assert_allclose(parsed, values, 1e-9, 1e-12)
            checked += 1
    assert checked > 20


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("(x+0)*1", "x"),
        ("x*x/x + y - y", "x"),
        ("2*3*x", "6*x"),
        ("x/6.283185307179586", "x/(2*pi)"),
    ],
)
def test_simplification(text, short):
    assert simplified(program(text), "xy", np.array([[1.0, 2], [3, -4]]), False).text == short


def test_a_circuit_is_one_that_sympy_can_read():
    circuit = program("If(Xor(x, y), Nand(x, x), Or(y, And(y, y)))")
    text = simplified(circuit, "xy", np.zeros((1, 2)), True).text
    y = sympy.Symbol("y")
    assert sympy.simplify_logic(sympy.sympify(text)) == y


def test_a_very_deep_program_evaluates_and_prints():
    lines = ["t = x", *["t = t + 1"] * 2000, "t"]
    deep = program("; ".join(lines))
    assert outputs_of(deep, np.zeros((1, 2)), 1) == 2000
    assert nodes_of(program(formula_text(nodes_of(deep), "xy", "own")))[-1].operation == op.OUTPUT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(" * 10_000 + "x" + ")" * 10_000, "nested"),
        ("+".join("x" * 10_000), "nested"),
        ("__import__('os').system('true')", "not arithmetic"),
        ("x^2", r"x\*\*2"),
        ("sine(x)", "Did you mean sin"),
        ("z", "no variable"),
        ("y = x", "no 'y ='"),
    ],
    ids=range(7),
)
def test_bad_formulas_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text, "xy")


@given(st.text("xy0129.e+-*/()<>,=; sincoIf'", max_size=25))
def test_the_parser_reads_or_refuses(text):
    try:
        nodes = parse(text, "xy")
    except ValueError:
        return
    assert all(each < at for at, node in enumerate(nodes) for each in node.operands)
