from pathlib import Path

import pytest

from evorun.inputs.solutions import read_solutions


@pytest.mark.parametrize(
    "text",
    [
        "00110\n10001",
        "bits\n\n00110\r\n10001\r\n",
        "0 0 1 1 0\n1 0 0 0 1",
        "My start\na;b;c;d;e\n0;0;1;1;0\n1;0;0;0;1;\n;;;;",
        "[0, 0, 1, 1, 0]\n[1, 0, 0, 0, 1]",
        '"00110"\n"10001"',
    ],
)
def test_spellings_of_two_bit_strings(tmp_path, text):
    (tmp_path / "x").write_text(text)
    solutions = [values for _, values in read_solutions(tmp_path / "x", 5)]
    assert solutions == [[0, 0, 1, 1, 0], [1, 0, 0, 0, 1]]


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        ("rastrigin problem.dimension=2", "1 1\n1 7", "line 2: .*variable 2 is 7, outside"),
        ("rastrigin problem.dimension=2", "1 1 1", "line 1: .*3 values, not 2"),
        ("rastrigin problem.dimension=3", "0,1,2\n1,1,1", "line 1: .*header of column numbers"),
        ("rastrigin problem.dimension=2", "1,(2)", "line 1: .*not a finite number"),
        ("tsp problem.cities=4", "0 0 2 1", "line 1: .*each number from 1 to 4 once"),
        ("onemax problem.bits=3", "0 2 1", "2 is not a bit"),
        ("onemax problem.bits=3", "0x1\n011", "line 1: '0x1'"),
        ("onemax problem.bits=3", "nothing here", "holds no solutions"),
        ("onemax problem.bits=3 algorithm.population=3", "011\n" * 4, "4 solutions.*room for 3"),
    ],
)
def test_bad_starts_are_refused_before_any_work(evorun, problem, text, message):
    Path("start").write_text(text)
    evorun(f"problem={problem} initial=start").assert_refused(message)
    assert not Path("outputs").exists()
