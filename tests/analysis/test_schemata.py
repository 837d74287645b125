from pathlib import Path

import pytest

from tests.helpers import summary, table

THEOREM = "operators/selection=roulette operators/crossover=one_point algorithm.elites=0"


def test_counts_follow_the_population(evorun):
    Path("start").write_text("01101\n11000\n01000\n10011")
    evorun(
        f"problem=onemax problem.bits=5 algorithm.population=4 initial=start {THEOREM} output=run"
        " schemata.patterns=[1,*10**,1***0,001] termination.generations=3 report=false"
    )
    rows = table("run/schemata.csv")
    first, second = rows[:4], rows[4:8]
    assert [row["schema"] for row in first] == ["1****", "*10**", "1***0", "001**"]
    assert [(row["order"], row["defining_length"]) for row in first] == [
        *zip("1223", "0142", strict=True)
    ]
    assert [row["count"] for row in first] == ["2", "2", "1", "0"]
    assert [row["mean_fitness"] for row in first] == ["2.5", "1.5", "2.0", ""]
    assert [float(row["expected"]) for row in first] == pytest.approx([20 / 9, 12 / 9, 8 / 9, 0])
    # A third of the fitness, one cut in four, crossover 0.9, and two bits that flip at 0.2.
    assert float(first[1]["bound"]) == pytest.approx(4 / 3 * (1 - 0.9 / 4 * 2 / 3) * 0.8**2)
    assert [row["next_count"] for row in first] == [row["count"] for row in second]
    assert [(row["selected"], row["next_count"]) for row in rows[8:]] == [("", "")] * 4


def test_the_default_is_27_schemata_and_an_empty_bound_is_explained(evorun):
    outcome = evorun("problem=onemax termination.generations=2 report=false output=run")
    rows = table("run/schemata.csv")
    assert len({row["schema"] for row in rows}) == len(rows) / 2 == 27
    assert {row["bound"] for row in rows} == {""}
    assert "crossover is not one_point" in summary("run")["notes"][0] in outcome.out
