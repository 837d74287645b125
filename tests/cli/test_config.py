import os
from pathlib import Path

import pytest
import yaml

from evorun import registry
from evorun.config.overrides import parse_overrides
from evorun.config.planning import make_plan
from evorun.config.sweep import plan_sweep
from tests.helpers import ROOT, results, summary


def resolved(evorun, words, *literal):
    outcome = evorun(f"--cfg {words}", *literal)
    assert outcome.status == 0, outcome.err
    return yaml.safe_load(outcome.out)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "No problem is chosen"),
        ("problem=spere", "Did you mean sphere"),
        ("problme=sphere", "Did you mean problem"),
        ("problem=sphere problem.dimention=3", "Did you mean problem.dimension"),
        ("problem=sphere +algorithm.populaton=9", "Did you mean algorithm.population"),
        ("problem=sphere termination.evals=9", "Did you mean termination.evaluations"),
        ("problem=onemax operators.mutaton.rate=0.1", "Did you mean mutation"),
        ("problem=sphere algorithm.population=many", "algorithm.population=many: .*integer"),
        ("problem=sphere algorithm.population=true", "algorithm.population=.*number"),
        ("problem=sphere algorithm.population=3", "algorithm.population=3: .*4"),
        ("problem=sphere algorithm.population=1e12", "algorithm.population=.*10000000"),
        ("problem=sphere algorithm.population=1e6 problem.dimension=1e4", "limit of 500,000,000"),
        ("problem=sphere termination.evaluations=0", "termination.evaluations=0"),
        ("problem=sphere termination.evaluations=1.5", "fractional"),
        ("problem=sphere termination.target=nan", "finite"),
        ("problem=onemax operators.mutation.rate=1.5", "operators.mutation.rate=1.5"),
        ("problem=onemax algorithm.elites=100", "population must be at least 101"),
        ("problem=sphere algorithm=ga operators/crossover=order", "order does not fit.*sbx"),
        ("problem=sphere algorithm=ga operators/crossover=pmx", "pmx does not fit.*blend"),
        ("problem=tsp algorithm=islands algorithm.method=sa", "sa takes no migrants"),
        ("problem=tsp algorithm=islands algorithm.method=islands", "islands takes no migrants"),
        ("problem=onemax algorithm=islands algorithm.method=de", "de does not fit"),
        ("problem=tsp algorithm=islands algorithm.method.elite=1", "algorithm.method.elites"),
        ("problem=tsp algorithm=islands algorithm.migrants=100", "keeps only 100"),
        ("problem=onemax schemata.patterns=10x", "made of 0, 1 and"),
        ("problem=x_squared schemata.patterns=101010", "longer than the 5 bits"),
        ("problem=x_squared schemata.positions=[0,1]", "schemata.positions.0=0"),
        ("problem=x_squared schemata.positions=[6]", "from 1 to 5"),
        ("problem=sphere schemata.patterns=1", "only on bits and trees"),
        ("problem=sphere trace=1", "trace needs algorithm=ga"),
        ("problem=nk problem.bits=4", "problem.k=4 must be less"),
        ("problem=knapsack problem.values=[1,2]", "2 and 0 entries"),
        ("problem=onemax algorithm=de", "de does not fit problem=onemax. These do: .*ga"),
        ("problem=tsp algorithm=ga encoding=bits", "These do: permutation"),
        (
            "problem=sphere algorithm=de operators/mutation=gaussian",
            "de takes no operators.mutation",
        ),
        ("problem=tsp problem.file=absent.tsp", "no file at .*absent.tsp"),
        ("-m problem=sphere seed=1,2 repeats=2", "seed 2 more than once"),
        (
            "problem=tsp algorithm=sa algorithm.start_temperature=1 algorithm.final_temperature=2",
            "is above",
        ),
        ("problem=sphere seed=1,2", "Add -m"),
        ("-m problem=sphere seed=range(1000000000000)", "limit of 100,000 runs"),
        ("-m problem=sphere algorithm=de,sa algorithm.weight=0.7", "Unknown key algorithm.weight"),
        ("problem=sphere algorithm.plugin.target=os:system", "cannot be set"),
        ("problem=sphere algorithm._target_=os.system", "Unknown key algorithm._target_"),
        ("problem=sphere hydra.run.dir=x", "output=DIR"),
        ("problem=sphere seed=${nothing}", "nothing"),
        ("resme x", "Did you mean resume"),
        ("problem=sphere --fast", "--fast"),
    ],
)
def test_mistakes_are_refused_before_any_work(evorun, words, message):
    evorun(words).assert_refused(message)
    assert not os.listdir()  # noqa: PTH208


def test_only_the_problem_is_needed(evorun):
    config = resolved(evorun, "problem=onemax problem.bits=50 algorithm.population=30")
    assert (config["algorithm"]["name"], config["algorithm"]["population"]) == ("ga", 30)
    assert config["operators"]["mutation"] == {"name": "bit_flip", "rate": 0.02}


def test_the_default_budget_applies_only_without_another(evorun):
    def budget(words):
        config = resolved(evorun, f"problem=sphere {words}")
        return config["termination"]["evaluations"], config["algorithm"]["horizon"]

    assert budget("termination.target=0") == (300_000, 300_000)
    assert budget("termination.evaluations=1e6") == (10**6, 10**6)
    assert budget("algorithm=de termination.generations=7") == (None, 700)
    assert budget("termination.seconds=1") == (None, 300_000)


@pytest.mark.parametrize(
    "text",
    [
        "problem: onemax\nalgorithm: {name: ga, population: 50}\noperators: {crossover: one_point}",
        "problem: onemax\nalgorithm.population: 5e1\noperators/crossover: one_point",
        "\ufeffproblem: {name: onemax}\r\nalgorithm:\r\n  population: 050\r\n"
        "operators.crossover: one_point",
        "defaults:\n- problem: onemax\n- override /operators/crossover: one_point\n- _self_\n"
        "algorithm: {population: 50}",
        "defaults: [config, base]\nalgorithm: {population: '${termination.generations}'}",
    ],
)
def test_spellings_of_one_experiment_file(evorun, text):
    Path("base.yaml").write_text("problem: onemax\noperators: {crossover: one_point}")
    Path("my.yml").write_text(text, encoding="utf-8")
    typed = "problem=onemax algorithm.population=50 operators/crossover=one_point"
    rest = "termination.generations=50"
    assert resolved(evorun, f"my.yml {rest}") == resolved(evorun, f"{typed} {rest}")


def test_the_command_line_wins_and_keeps_the_settings_that_still_apply(evorun):
    Path("my.yaml").write_text(
        "problem: {name: sphere, dimension: 4}\nseed: 1\n"
        "algorithm: {name: ga, population: 50, elites: 3}\noperators: {mutation: {scale: 0.2}}"
    )
    config = resolved(evorun, "my.yaml seed=3 algorithm=de problem=ackley")
    assert (config["seed"], config["problem"]["dimension"]) == (3, 4)
    assert (config["algorithm"]["name"], config["algorithm"]["population"]) == ("de", 50)


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("problem: sphere\nsead: 1", "Did you mean seed"),
        ("problem: sphere\nseed: 1\nseed: 2", "line 3: seed is given twice"),
        ("problem: sphere\n\tseed: 1", "line 2"),
        ("problem: onemax\nschemata: {patterns: [*10**]}", 'line 2: .*in quotes, as in "\\*10'),
        ("- problem", "must hold settings"),
        ("problem: sphere\noutput: ${oc.env:HOME}", "only another key"),
        ("problem: sphere\nhydra: {callbacks: {x: {_target_: os.system}}}", "not supported"),
        ("problem: !!python/name:os.system", "line 1"),
        ("defaults: [my]", "includes itself"),
        (BOMB, "limit"),
        ("seed: &a [*a]", "limit"),
        ("seed: " + "[" * 5000, "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_files_name_the_cause(evorun, text, message):
    Path("my.yaml").write_text(text)
    evorun("my.yaml").assert_refused(message)


def test_a_file_in_another_encoding_is_named(evorun):
    Path("my.yaml").write_text("problem: sphere", encoding="utf-16")
    evorun("my.yaml").assert_refused("my.yaml is not UTF-8")


@pytest.mark.parametrize(
    "name", ["two words", "数据", "1.10", "a,b (v2) #1='x'", "${seed}", "[old]"]
)
def test_paths_are_taken_as_typed(evorun, name):
    Path(name).mkdir()
    Path(name, f"{name}.csv").write_text("0 0\n3 0\n3 4")
    words = f"problem.file={name}/{name}.csv", f"output={name}/{name}"
    assert evorun("problem=tsp report=false", *words).status == 0
    assert summary(Path(name, name))["best_fitness"] == 12
    assert evorun("output=again", Path(name, name, "config.yaml")).status == 0
    assert results("again") == results(Path(name, name))


def test_paths_in_a_file_are_relative_to_it(evorun):
    config = resolved(evorun, "", ROOT / "examples" / "experiment.yaml")
    assert config["problem"]["file"] == str(ROOT / "examples" / "stops.csv")


HOUSES = f"problem.file={ROOT}/examples/houses.csv"
NEEDED = {
    "python": (
        f"problem.function={ROOT}/tests/fixtures/bowl.py:bowl "
        "problem.dimension=2 problem.low=0 problem.high=1"
    ),
    "command": "problem.command=[echo,'1'] problem.dimension=2 problem.low=0 problem.high=1",
    "regression": f"{HOUSES} problem.target=price",
    "series": f"{HOUSES} problem.target=price",
    "classification": f"{HOUSES} problem.target=heating",
}


@pytest.mark.parametrize(
    ("group", "name"),
    [(group, name) for group in ("problem", "experiment") for name in registry.config_files(group)],
)
def test_every_shipped_config_runs_and_verifies(evorun, request, group, name):
    words = NEEDED.get(name, "")
    if name.startswith("epnet"):
        words = "repeats=1 algorithm.epochs=1 algorithm.final_epochs=1 algorithm.annealing_steps=1"
    if "${data}" in registry.config_file(group, name).read_text():
        words += f" data={request.getfixturevalue('data')}"
    outcome = evorun(f"{group}={name} {words} termination.evaluations=300 report=false output=run")
    assert outcome.status == 0, outcome.err
    assert evorun("verify run").status == 0


@pytest.mark.parametrize("name", registry.config_files("problem"))
def test_a_worker_makes_the_same_plan_from_its_settings(name):
    words = f"problem={name} {NEEDED.get(name, '')}".split()
    (only,) = plan_sweep({}, parse_overrides(words, multirun=False)).combinations
    again = make_plan(only.plan.complete_config, {})
    assert (again.config, again.fingerprint) == (only.plan.config, only.plan.fingerprint)


@pytest.mark.parametrize(
    "words", ["problem=tsp operators/crossover=pmx", "problem=sphere encoding=gray"]
)
def test_the_default_algorithm_gives_way_to_what_is_chosen(evorun, words):
    assert resolved(evorun, words)["algorithm"]["name"] == "ga"
