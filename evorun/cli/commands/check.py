"""evorun check FILE [KEY=VALUE ...] [--update] [--junit FILE]"""

from pathlib import Path

from evorun.analysis.junit import write_junit
from evorun.cli.progress import execute_with_progress
from evorun.cli.text import aligned
from evorun.config.overrides import parse_overrides
from evorun.study.checks import CheckSuite


def check(file: Path, words: list[str], update: bool, junit: Path | None) -> int:
    suite = CheckSuite(file, parse_overrides(words, multirun=False), update)
    with suite.starting() as pending:
        status = execute_with_progress(pending)
    if status > 128:
        return status
    results = suite.results()
    rules = [(each.name, rule) for each in results for rule in each.rules]
    bad = sum(rule.outcome in ("failed", "error") for _, rule in rules)
    shown = {"failed": "FAILED", "error": "ERROR"} | ({"recorded": "not recorded"} if bad else {})
    rows = [[shown.get(r.outcome, r.outcome), name, r.rule, r.finding] for name, r in rules]
    print(aligned([["outcome", "check", "rule", "found"], *rows]))
    print(f"\n{len(rules) - bad} of {len(rules)} passed. The runs are in {pending.path}")
    if update and suite.with_baseline and not bad:
        print(f"The baselines are in {suite.record_baselines(results)}")
    if junit:
        write_junit(junit, file.stem, results)
    return int(bad > 0)
