import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.helpers import in_new_process

ONEMAX = "{problem: onemax, problem.bits: 40, termination.evaluations: 600, repeats: 12}"


def write_checks(**checks):
    entries = (f"  {name}: {{experiment: {ONEMAX}, {rule}}}\n" for name, rule in checks.items())
    Path("c.yaml").write_text("checks:\n" + "".join(entries))


def outcomes(outcome):
    return [line.split()[0] for line in outcome.out.partition("\n\n")[0].splitlines()[1:]]


def test_thresholds_and_rates_follow_the_problems_direction(evorun):
    write_checks(
        easy="threshold: 30",
        hard="threshold: 41",
        most="threshold: 35, success_rate: 0.5",
        cheap="metric: evaluations, threshold: 599",
    )
    outcome = evorun("check c.yaml --junit out/j.xml")
    assert (outcome.status, outcomes(outcome)) == (1, ["passed", "FAILED", "passed", "FAILED"])
    suite = ElementTree.parse("out/j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "2")
    assert [case.find("failure") is None for case in suite] == [True, False, True, False]


def test_an_exact_baseline(evorun):
    write_checks(same="baseline: exact")
    evorun("check c.yaml").assert_refused("no baseline yet.*--update")
    assert outcomes(evorun("check c.yaml --update")) == ["recorded"]
    assert evorun("check c.yaml").status == 0
    assert outcomes(evorun("check c.yaml operators.mutation.rate=0.03")) == ["FAILED"]
    assert "other seeds" in evorun("check c.yaml seed=1").out
    assert "other problem" in evorun("check c.yaml problem.bits=41").out
    record = json.loads(Path("c.baseline.json").read_text())
    record["baselines"]["same"]["values"][0] -= 1
    record["baselines"]["same"]["made_with"]["numpy"] = "1.0"
    Path("c.baseline.json").write_text(json.dumps(record))
    outcome = evorun("check c.yaml")
    assert (outcome.status, "from numpy 1.0" in outcome.out) == (1, True)


def test_the_statistical_gate_ignores_seeds_and_catches_a_sabotaged_operator(evorun, tmp_path):
    write_checks(gate="baseline: statistical")
    evorun("check c.yaml --update")
    for seed in (100, 200, 300):
        assert in_new_process(f"check c.yaml seed={seed}", tmp_path).status == 0
    assert outcomes(evorun("check c.yaml termination.evaluations=3000")) == ["passed"]
    # A tournament of one selects at random.
    outcome = evorun("check c.yaml operators.selection.size=1")
    assert (outcome.status, outcomes(outcome)) == (1, ["FAILED"])


def test_a_sample_that_could_never_fail_is_not_recorded(evorun):
    write_checks(gate="baseline: statistical")
    outcome = evorun("check c.yaml --update repeats=3")
    assert (outcome.status, "Too few runs" in outcome.out) == (1, True)
    assert not Path("c.baseline.json").exists()


def test_a_failed_run_fails_its_check(tmp_path, with_plugins):
    entry = "{experiment: {problem: awkward, problem.fault: crash}, threshold: 99}"
    (tmp_path / "c.yaml").write_text(f"checks: {{broken: {entry}}}")
    outcome = in_new_process("check c.yaml", tmp_path, with_plugins)
    assert (outcome.status, outcomes(outcome)) == (1, ["ERROR"])


def test_old_runs_are_never_reused(evorun):
    write_checks(easy="threshold: 30")
    assert evorun("check c.yaml output=runs").status == 0
    evorun("check c.yaml output=runs").assert_refused("already holds")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("metric: evaluations", "check 'a': give a threshold"),
        ("treshold: 3", "Did you mean threshold"),
        ("success_rate: 0.5", "needs a threshold"),
        ("metric: size, threshold: 3", "needs a direction"),
        ("metric: size, threshold: 3, direction: minimize", "Unknown metric size"),
        ("baseline: roughly", "baseline=roughly"),
    ],
)
def test_a_bad_check_is_refused(evorun, rule, cause):
    write_checks(a=rule)
    evorun("check c.yaml").assert_refused(cause)
