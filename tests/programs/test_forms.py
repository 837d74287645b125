from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun.analysis.runtimes import computational_effort
from evorun.engine.search import Search
from evorun.gp.algorithms.prototype import learn
from evorun.gp.genomes.cartesian import mark_active
from evorun.gp.genomes.tree_grammar import symbol_of
from evorun.gp.operators.karva import insert
from tests.helpers import experiment, searched, set_scores, summary, table, task_for

TASK = "problem=formula problem.expression=a*b problem.functions=[add,sub,mul,sin,if,lt]"


def parts(words, seed=0):
    planned = experiment(f"{TASK} {words}")
    form = planned.encoding.genome_space(planned.problem.space)
    number = {symbol.name: at for at, symbol in enumerate(form.programs.vocabulary.symbols)}
    return planned, form, number, task_for(form, seed=seed)


def formula_of(planned, genome):
    point = planned.problem.space.row()
    planned.encoding.decoder(planned.problem.space)(genome, point)
    return planned.problem.solution(point)


def test_a_register_program_by_hand():
    planned, form, n, _ = parts("algorithm=linear_gp encoding.registers=3")
    r0, r1, r2 = -1, -2, -3
    code = [[n["add"], 1, r0, r1, 0], [n["sin"], 2, r1, 0, 0], [n["mul"], 0, r1, n["b"], r2]]
    genome = form.row()
    genome[:16] = 3, *np.ravel(code)
    assert formula_of(planned, genome) == "(a + b)*b"
    listing = planned.encoding.artifacts(planned.problem.space, genome)["listing.txt"]
    assert listing.splitlines()[1:] == [
        "r[0] = a",
        "r[1] = b",
        "r[1] = add(r[0], r[1])",
        "r[0] = mul(r[1], b)",
        "return r[0]",
    ]


@pytest.mark.parametrize("crossover", ["segments", "homologous"])
@given(seed=st.integers(0, 999), longest=st.integers(1, 12))
def test_register_programs_stay_legal(crossover, seed, longest):
    planned, form, _, task = parts(
        f"algorithm=linear_gp encoding.max_length={longest} operators/crossover={crossover}", seed
    )
    family = task.starting_batch(2).genomes
    cross, mutate = (planned.operators[role].routine(form) for role in ("crossover", "mutation"))
    for _ in range(20):
        before = family.copy()
        cross(task.rng, family)
        assert sorted(family[:, 1:].ravel()) == sorted(before[:, 1:].ravel())
        assert crossover != "homologous" or (np.sort(family, 0) == np.sort(before, 0)).all()
        mutate(task.rng, family[0], 1.0)
        code = family[0, 1:].reshape(-1, 5)[: family[0, 0]]
        assert 1 <= len(code) == family[0, 0]
        assert set(code[:, 0]) <= set(form.alphabet.functions)
        assert set(code[:, 1]) <= set(range(4))


def test_a_cartesian_program_by_hand_and_one_active_change():
    planned, form, n, task = parts("algorithm=graph_gp encoding.nodes=3")
    genome = task.starting_batch(1).genomes[0]
    genome[16:] = n["sub"], 0, 1, 0, n["sin"], 4, 0, 0, n["mul"], 4, 4, 0, 6
    assert formula_of(planned, genome) == "_1 = a - b; _1*_1"
    mark_active(grid := form.grid(), genome)
    assert np.flatnonzero(grid.active).tolist() == [0, 1, 4, 6]
    for _ in range(50):
        child = genome.copy()
        planned.operators["mutation"].routine(form)(task.rng, child, 1.0)
        assert (child != genome)[[16, 17, 18, 24, 25, 26, 28]].sum() == 1


def test_a_tie_replaces_the_cartesian_parent():
    planned = experiment(f"{TASK} algorithm=graph_gp")
    state = Search(planned, 0).state
    set_scores(state.population, [2.0])
    set_scores(state.batch, [3.0, 2.0, 4.0, 5.0])
    planned.algorithm.tell(state)
    assert (state.population.genomes[0] == state.batch.genomes[1]).all()


def test_a_gene_is_read_breadth_first():
    planned, _, n, _ = parts("algorithm=gep encoding.head=4 encoding.genes=2")
    genes = ["sin mul add sub a b b a a a a a a", "b add add add a a a a a a a a a"]
    genome = np.array([n[word] for gene in genes for word in gene.split()])
    assert formula_of(planned, genome) == "sin((a + b)*(b - a)) + b"
    insert(head := np.arange(6), 2, np.array([8, 9]))
    assert head.tolist() == [0, 1, 8, 9, 2, 3]


@given(seed=st.integers(0, 999), head=st.integers(1, 6))
def test_tails_hold_only_leaves(seed, head):
    always = " ".join(f"operators.mutation.{name}=1" for name in ("insertion", "root", "gene"))
    planned, form, _, task = parts(f"algorithm=gep encoding.head={head} {always}", seed)
    family = task.starting_batch(2).genomes
    for _ in range(5):
        planned.operators["crossover"].routine(form)(task.rng, family)
        planned.operators["mutation"].routine(form)(task.rng, family[0], 0.2)
    tails = family.reshape(-1, form.width)[:, head:]
    assert not any(form.alphabet.arities[symbol_of(gene)] for gene in tails.ravel())


def test_the_prototype_moves_towards_the_best_tree():
    settings = (
        "algorithm.population=2 algorithm.selected=0.5 "
        "algorithm.learning_rate=0.4 algorithm.forgetting=0.5"
    )
    planned = experiment(
        f"{TASK} algorithm=probabilistic_gp {settings} algorithm.grammar=['E->a:3','E->b']"
    )
    state = Search(planned, 0).state
    state.derivations[:, 0], state.choices = [[1, 0], [1, 1]], 1
    set_scores(state.batch, [2.0, 1.0])
    learn(state)
    # To 0.6 * 0.25 + 0.4, and then halfway back.
    assert state.prototype.chances[1] == pytest.approx([0.6, 0.4])


def test_a_grammar_is_obeyed(evorun):
    grammar = "algorithm.grammar=['E -> E + T : 2','E -> T','T -> x*T','T -> x']"
    assert (
        evorun("problem=formula algorithm=probabilistic_gp output=run report=false", grammar).status
        == 0
    )
    assert summary("run")["best_fitness"] == 0
    assert set(
        Path("run/best/tree.txt").read_text().replace("(", " ").replace(")", " ").split()
    ) == {"add", "mul", "x"}
    for bad, cause in {
        "E -> E + E": "derives no tree",
        "E = x": "NAME -> EXPRESSION",
        "E -> tanh(x)": "problem.functions",
    }.items():
        evorun(
            "problem=formula algorithm=probabilistic_gp", f"algorithm.grammar=['{bad}']"
        ).assert_refused(cause)


@pytest.mark.parametrize("form", ["linear_gp", "graph_gp", "gep", "probabilistic_gp"])
def test_the_quartic_is_recovered_in_most_runs(form):
    planned = experiment(f"problem=formula problem.rows=100 algorithm={form}")
    assert sum(searched(planned, seed).best.fitness == 0 for seed in range(5)) >= 3


def test_computational_effort_by_hand():
    # Half succeed by 100, so 7 runs give 99%; three quarters by 300, so 4 runs do.
    assert computational_effort(np.array([50, 100, 300, np.inf])) == 700
    assert computational_effort(np.array([40.0])) == 40
    assert computational_effort(np.array([np.inf])) == np.inf


def test_the_report_compares_the_forms_by_effort(evorun):
    evorun(
        "-m problem=parity problem.bits=3 algorithm=gp,linear_gp,graph_gp,gep repeats=4 output=s"
    )
    (row,) = table("s/report/computational-effort.csv")
    assert float(row["graph_gp"]) < 50_000
