import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun.engine.scoring import score_point
from evorun.errors import InputError
from evorun.inputs.symbols import read_symbols
from evorun.rules.algorithms.classifiers import (
    ClassifierSet,
    classifiers_for,
    predict,
    subsume_action_set,
    update_set,
)
from evorun.rules.machines import NEXT, START, STATES, table_of
from evorun.rules.space import COUNT, bounds_of, cuts_of, rules_of
from tests.helpers import ROOT, experiment, searched, summary, task_for

HOUSES = f"problem=classification problem.file={ROOT}/examples/houses.csv problem.target=heating"


def two_classifiers():
    pool = classifiers_for(10, 2, 0, 0.2, 10.0)
    pool.numerosity[:2], pool.experience[:2], pool.fitness[:2] = (1, 3), 50, (0.5, 0.25)
    pool.prediction[:2], pool.error[:2], pool.top = (1000, 500), (5, 100), 2
    return pool, ClassifierSet(slots=np.array([0, 1, 0]), size=2)


def test_one_update_by_hand():
    pool, action_set = two_classifiers()
    predict(pool, action_set, payoffs := np.zeros(2), np.zeros(2))
    assert payoffs == pytest.approx([625 / 0.75, -1])
    update_set(pool, action_set, 1000.0)
    assert pool.prediction[:2].tolist() == [1000, 600]
    assert pool.error[:2] == pytest.approx([4, 160])
    inaccurate = 3 * 0.1 / 16**5
    assert pool.fitness[:2] == pytest.approx(
        [0.4 + 0.2 / (1 + inaccurate), 0.2 + 0.2 * inaccurate / (1 + inaccurate)]
    )
    assert pool.action_set_size[:2] == pytest.approx(0.8)


def test_an_accurate_general_classifier_subsumes():
    pool, action_set = two_classifiers()
    pool.highs[:, :2], pool.lows[0, 1] = 1, 1
    subsume_action_set(pool, action_set)
    assert (pool.numerosity[:2].tolist(), action_set.size) == ([4, 0], 1)


def test_cuts_are_round_and_lie_between_values():
    assert cuts_of(np.array([0.0, 1, 1, 12.34, 29.9])).tolist() == [0.5, 7, 20]
    assert len(cuts_of(np.arange(1000.0))) == 31


@given(st.integers(0, 999))
def test_varied_rule_lists_are_legal_and_score_as_their_model_predicts(seed):
    planned = experiment(
        f"{HOUSES} algorithm=pittsburgh encoding.max_rules=5 problem.size_penalty=0"
    )
    problem, space = planned.problem, planned.problem.space
    task = task_for(space, seed=seed)
    family = task.starting_batch(2).genomes
    for _ in range(20):
        planned.operators["crossover"].routine(space)(task.rng, family)
        planned.operators["mutation"].routine(space)(task.rng, family[0], 1.0)
    for rule in rules_of(family[0], len(space.cuts))[: family[0, COUNT]]:
        lows, highs = bounds_of(rule)
        assert ((lows >= 0) & (lows <= highs) & (highs <= space.cases.tops)).all()
    assert (
        score_point(problem, family[0]).fitness
        == problem.metrics(family[0])["validation_error_rate"]
    )


@pytest.mark.parametrize(("bits", "published"), [(6, 2000), (11, 10_000)])
def test_xcs_solves_the_multiplexer(bits, published):
    search = searched(experiment(f"problem=multiplexer problem.bits={bits} algorithm=xcs"))
    assert search.best.fitness == 0
    assert search.state.log.problems < 2 * published
    assert search.state.pool.numerosity.sum() == search.state.pool.total <= search.state.pool.limit


@pytest.mark.parametrize("algorithm", ["xcs", "pittsburgh"])
def test_the_maze_is_walked_by_the_shortest_paths(evorun, algorithm):
    evorun(f"problem=maze algorithm={algorithm} output=run")
    assert summary("run")["best_fitness"] == summary("run")["optimum"] == 3.5
    assert Path("run/best/policy.png").exists()


@pytest.mark.parametrize(
    "algorithm", ["xcs termination.evaluations=150", "pittsburgh termination.evaluations=5e4"]
)
def test_a_few_rules_classify_breast_cancer(evorun, data, algorithm):
    file = data / "classification" / "breast-cancer-wisconsin.data"
    evorun(
        f"problem=classification problem.file={file} problem.ignore=1 "
        f"problem.instance=1 algorithm={algorithm} output=run report=false"
    )
    assert summary("run")["metrics"]["test_error_rate"] <= 0.07
    _, *rules = Path("run/best/rules.txt").read_text().splitlines()
    assert len(rules) <= 20
    assert sum(int(rule.split("support ")[1].split(",")[0].rstrip(")")) for rule in rules) == 419


def test_a_machine_by_hand():
    problem = experiment(
        "problem=sequence problem.pattern=001 problem.periods=7 problem.test_share=0"
    ).problem
    echo = [{"0": [1, "0"], "1": [1, "1"]}]
    counter = [{"0": [2, "0"], "1": [1, "0"]}, {"0": [1, "1"], "1": [1, "0"]}]
    assert [score_point(problem, problem.point(each)).fitness for each in (echo, counter)] == [
        13 / 20,
        0,
    ]


@given(st.integers(0, 999))
def test_a_mutated_machine_leads_only_to_its_own_states(seed):
    planned = experiment("problem=sequence problem.pattern=abc problem.max_states=4")
    task, mutate = (
        task_for(planned.problem.space, seed=seed),
        planned.operators["mutation"].routine(planned.problem.space),
    )
    (genome,) = task.starting_batch(1).genomes
    for _ in range(30):
        mutate(task.rng, genome, 1.0)
        assert max(genome[START], table_of(genome, 3)[..., NEXT].max()) < genome[STATES] <= 4


def test_a_periodic_sequence_is_predicted_without_error(evorun):
    evorun("problem=sequence output=run", "problem.pattern=do re mi do do re")
    assert summary("run")["metrics"]["test_error_rate"] == 0
    assert Path("run/best/machine.png").exists()


WEATHER = ["sunny", "sunny", "rainy", "windy"] * 10
BASES = list("GATTACA" * 12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n".join(WEATHER), WEATHER),
        ("Days in Oslo\n\nweather\n" + ",\r\n".join(f'"{day}"' for day in WEATHER), WEATHER),
        ("; ".join(WEATHER), WEATHER),
        ("weather\n" + " ".join(WEATHER[:18]) + "\n" + " ".join(WEATHER[18:]), WEATHER),
        ("".join(BASES), BASES),
        (">sample 12\n" + "\n".join(textwrap.wrap("".join(BASES), 30)), BASES),
        ("\n".join(textwrap.wrap("".join(BASES * 3), 11)), BASES * 3),
        ("base\n" + "\n".join(BASES), BASES),
        ("\n".join(["```", "Sunny.", *WEATHER[1:], "```"]), WEATHER),
        ("dry\nlight rain\n" * 12, ["dry", "light rain"] * 12),
    ],
    ids=range(10),
)
def test_a_sequence_is_read_however_it_is_laid_out(tmp_path, text, expected):
    (tmp_path / "sequence.txt").write_text(text)
    assert read_symbols(tmp_path / "sequence.txt") == expected


def test_a_sequence_in_a_table_needs_its_column_named(evorun):
    rows = [f"{day},{weather}" for day, weather in enumerate(WEATHER)]
    Path("days.csv").write_text("\n".join(["day,weather", *rows]))
    with pytest.raises(InputError, match=r"problem\.target"):
        read_symbols(Path("days.csv"))
    evorun("problem=sequence problem.file=days.csv problem.target=Weather output=run report=false")
    assert summary("run")["notes"][0].startswith("Read 40 symbols of 3 kinds, from: sunny sunny")
