import dataclasses
from pathlib import Path

import numpy as np
import pytest

from evorun.analysis.report.schema_plot import schema_counts
from evorun.analysis.schema_views import short_label
from evorun.compiled import Routine
from evorun.engine.search import Search
from evorun.operators.selection.remainder import earns_extra_copy, whole_copies
from evorun.operators.selection.roulette import Roulette
from tests.helpers import experiment, results, summary, table

THEOREM = "operators/selection=roulette operators/crossover=one_point algorithm.elites=0"
QUIET = "report=false output=run"


def column(rows, name):
    return [float(row[name]) if row[name] else None for row in rows]


def test_goldbergs_four_strings_by_hand(evorun):
    Path("start").write_text("01101\n11000\n01000\n10011")
    evorun(
        f"problem=x_squared algorithm.population=4 initial=start {THEOREM} {QUIET}"
        " schemata.patterns=[1,*10**,1***0,001] termination.generations=3"
    )
    rows = table("run/schemata.csv")
    first, second = rows[:4], rows[4:8]
    assert [row["schema"] for row in first] == ["1****", "*10**", "1***0", "001**"]
    assert (column(first, "order"), column(first, "defining_length")) == (
        [1, 2, 2, 3],
        [0, 1, 4, 2],
    )
    assert column(first, "count") == [2, 2, 1, 0]
    assert column(first, "mean_fitness") == [468.5, 320, 576, None]
    assert column(first, "expected") == pytest.approx([3.203, 2.188, 1.969, 0], abs=5e-4)
    # Crossover 0.9, one cut of the four, and two bits that each flip at 0.2.
    bound = 2.188 * (1 - 0.9 / 4 * (1 - 2.188 / 4)) * 0.8**2
    assert float(first[1]["bound"]) == pytest.approx(bound, abs=5e-4)
    assert column(first, "next_count") == column(second, "count")
    assert column(rows[8:], "selected") == column(rows[8:], "next_count") == [None] * 4


def test_whitleys_tables(data):
    members, printed = table(data / "whitley_population.csv"), table(data / "whitley_schemata.csv")
    fitness = column(members, "fitness")
    copies = [
        whole_copies(expected) + earns_extra_copy(expected, draw or 0.0)
        for expected, draw in zip(fitness, column(members, "random"), strict=True)
    ]
    assert copies == column(members, "copies")

    search = Search(experiment("problem=onemax problem.bits=3 algorithm.population=21"), 0)
    population, (observer,) = search.state.population, search.observers
    population.genomes = [list(map(int, member["first_bits"])) for member in members]
    population.costs[:, 0], population.violations, population.size = -np.array(fitness), 0, 21
    observer.after_generation(1)
    search.state.parents = np.repeat(range(21), copies)
    observer.after_generation(2)
    rows = observer.drain()
    rows["schema"] = np.array([label.decode().strip('"') for label in rows["schema"]])
    assert sorted(rows["schema"]) == sorted(row["schema"] for row in printed)
    for row in printed:
        found = {name: cells[rows["schema"] == row["schema"]][0] for name, cells in rows.items()}
        assert (found["count"], found["selected"]) == (int(row["count"]), int(row["obs"]))
        assert found["mean_fitness"] == pytest.approx(float(row["mean"]), abs=0.001)
        assert found["expected"] == pytest.approx(float(row["expect"]))


def shortfalls(planned, trials=4000):
    """For each schema, how far its mean next count lies below its bound, in standard errors."""
    search = Search(planned, 0)
    search.advance(len(planned.initial))
    state, (observer,) = search.state, search.observers
    start, counts = (state.population.genomes.copy(), state.population.costs.copy()), []
    for _ in range(trials):
        state.population.genomes, state.population.costs = start
        observer.after_generation(1)
        observer.drain()
        search.advance(len(planned.initial))
        for rows in (search.drain_generations, search.drain_improvements):
            rows()
        rows = observer.drain()
        counts.append(rows["next_count"].copy())
    errors = np.std(counts, axis=0, ddof=1) / np.sqrt(trials)
    return (rows["bound"] - np.mean(counts, axis=0)) / errors.clip(1e-9)


class Blindfolded(Roulette):
    """Claims to go by fitness, and picks at random."""

    def routine(self, task, population):
        draws = np.random.default_rng(0)

        def select(_, rng, group, chosen):
            chosen[:] = draws.integers(group.size, size=len(chosen))

        return Routine(select, None)


def test_the_mean_next_count_meets_the_bound_unless_selection_is_broken():
    planned = experiment(
        "experiment=schema_theorem trace=null termination.generations=1e6"
        " schemata.every_generation_until=1e6 schemata.positions=[1,2,3] schemata.patterns=1******1"
    )
    assert shortfalls(planned).max() < 4
    broken = planned.operators | {"selection": Blindfolded(scaling="raw", scaling_factor=2)}
    assert shortfalls(dataclasses.replace(planned, operators=broken)).max() > 40


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("operators/selection=tournament", "selection is not in proportion"),
        ("operators.selection.scaling=sigma", "selection is not in proportion to raw"),
        ("operators/crossover=uniform", "crossover is not one_point"),
        ("operators/mutation=segment", "mutation is not bit_flip"),
        ("algorithm.elites=1", "elites is not 0"),
        ("algorithm.replacement=steady_state", "not generational"),
        ("algorithm.sharing_radius=0.1", "sharing_radius"),
        ("algorithm=adaptive_ga", "adapt"),
        ("problem=sphere encoding=gray", "minimised"),
        ("problem=knapsack", "infeasible"),
    ],
)
def test_an_empty_bound_is_explained(evorun, change, reason):
    outcome = evorun(f"problem=onemax {THEOREM} termination.generations=1 {QUIET} {change}")
    rows = table("run/schemata.csv")
    assert len({row["schema"] for row in rows}) == len(rows) == 27
    assert {row["bound"] for row in rows} == {""}
    assert reason in summary("run")["notes"][0]
    assert reason in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    ("in_file", "typed"),
    [
        ("schemata: {patterns: [01101, '*10**', 11]}", ""),
        ("", "schemata.patterns=01101,*10**,11"),
        ("", "schemata.patterns=['01101','*10',11***]"),
    ],
)
def test_patterns_survive_as_typed(evorun, in_file, typed):
    Path("my.yaml").write_text(f"problem: x_squared\n{in_file}")
    evorun(f"my.yaml termination.generations=1 {QUIET} {typed}")
    evorun("run/config.yaml output=again")
    assert [row["schema"] for row in table("again/schemata.csv")] == ["01101", "*10**", "11***"]


def test_all_schemata_over_given_positions(evorun):
    evorun(f"problem=x_squared schemata.positions=[5,2] termination.generations=1 {QUIET}")
    schemata = {row["schema"] for row in table("run/schemata.csv")}
    assert schemata == {f"*{a}**{b}" for a in "01*" for b in "01*"}


def test_building_blocks_are_found_and_followed_through_a_resume(evorun):
    words = "problem=x_squared problem.bits=12 schemata.building_blocks=3 algorithm.horizon=1"
    evorun(f"{words} termination.evaluations=950 report=false output=whole")
    evorun(f"{words} termination.evaluations=50 {QUIET}")
    for budget in (100, 430, 950):
        evorun(f"resume run termination.evaluations={budget}")
    assert results("run") == results("whole")
    rows = table("run/schemata.csv")
    assert rows[0]["schema"] == rows[-3]["schema"] == "111*********"
    assert int(rows[-3]["count"]) > 3 * int(rows[0]["count"])


def test_a_long_runs_table_is_thinned_but_ends_with_its_last_generation(evorun):
    evorun(
        f"problem=x_squared schemata.patterns=1 schemata.every_generation_until=5 {QUIET}"
        " termination.generations=123"
    )
    generations = column(table("run/schemata.csv"), "generation")
    assert generations == [1, 2, 3, 4, 5, 10, 20, 30, 40, 50, 100, 123]


def test_the_lesson_shows_the_table_the_trace_and_the_plot(evorun):
    lines = evorun("experiment=schema_theorem output=run").out.splitlines()
    assert ["Schema", "Mean", "Count", "Expect", "Obs"] * 2 in map(str.split, lines)
    assert Path("run/trace.txt").read_text().strip() in "\n".join(lines)
    assert 'id="figure-schemata"' in Path("run/report/index.html").read_text()
    evorun("experiment=schema_theorem repeats=5 output=study")
    assert Path("study/report/schemata-1.pdf").exists()


@pytest.mark.parametrize(("words", "best"), [("x_squared", max), ("sphere encoding=gray", min)])
def test_the_plot_leads_with_the_fittest_schema_in_either_direction(evorun, words, best):
    evorun(f"problem={words} termination.generations=2 {QUIET}")
    fittest = best(table("run/schemata.csv")[:27], key=lambda row: float(row["mean_fitness"]))
    figure = schema_counts([Path("run")], maximize=best is max)
    assert figure.axes[0].get_title() == short_label(fittest["schema"])
