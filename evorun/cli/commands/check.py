"""evorun check FILE [KEY=VALUE ...] [--update] [--junit FILE]"""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from evorun.analysis.gate import Sample, Verdict
from evorun.analysis.study import Cell, gather
from evorun.cli.text import aligned
from evorun.config import check_file
from evorun.config.check_file import PlannedCheck
from evorun.config.launchers import choose_launcher
from evorun.config.overrides import parse_overrides
from evorun.records.files import write_whole
from evorun.records.folder import exclusive_use
from evorun.records.study import Member, write_study
from evorun.study.execute import Work, execute, tabulate
from evorun.study.placement import make_folder, place_in_study, require_unused, writing_output

Results = list[tuple[str, Cell, Verdict]]


def _run_afresh(planned: list[PlannedCheck]) -> tuple[Path, int, list[list[Member]]]:
    """Runs from an earlier command would say nothing of the code as it is now."""
    combinations = [each.combination for each in planned]
    options = combinations[0].plan.options
    launcher = choose_launcher(options.hydra)
    with writing_output():
        path = make_folder(options.output, "check")
        require_unused(path)
    with exclusive_use(path):
        members, placed = place_in_study(path, combinations)
        write_study(path, members)
        status = execute(Work(path, members, [each.plan for each in combinations], launcher))
        tabulate(path)
    return path, status, placed


def _write_junit(path: Path, suite_name: str, results: Results) -> None:
    def printable(text: str) -> str:
        return "".join(letter if letter.isprintable() else " " for letter in text)

    outcomes = [verdict.outcome for _, _, verdict in results]
    counts = {"tests": len(outcomes), "failures": outcomes.count("failed")}
    counts["errors"] = outcomes.count("error")
    root = ElementTree.Element("testsuites")
    attributes = {"name": printable(suite_name)} | {key: str(n) for key, n in counts.items()}
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    for name, cell, verdict in results:
        case = ElementTree.SubElement(suite, "testcase", classname=printable(suite_name))
        case.set("name", printable(f"{name}: {verdict.rule}"))
        case.set("time", f"{cell.column('seconds').sum():.3f}")
        if tag := {"failed": "failure", "error": "error"}.get(verdict.outcome):
            ElementTree.SubElement(case, tag, message=printable(verdict.finding))
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _judge(planned: PlannedCheck, cell: Cell, baseline: Any, alpha: float) -> list[Verdict]:
    if broken := [run for run in cell.planned if not run.completed]:
        finding = f"{len(broken)} of {len(cell.planned)} did not; see {broken[0].folder.log_file}"
        return [Verdict("every run completes", "error", finding)]
    sample = Sample(planned.check, cell)
    verdicts = [] if planned.threshold is None else [sample.against_threshold(planned.threshold)]
    if baseline:
        verdicts.append(sample.against_baseline(baseline, alpha))
    elif mode := planned.check.baseline:
        # Against itself, a sample can only be found too small.
        own = sample.against_baseline(sample.as_baseline(), alpha)
        recorded = Verdict(f"{mode} baseline", "recorded", f"{len(cell.runs)} run(s)")
        verdicts.append(recorded if own.outcome == "passed" else own)
    return verdicts


def check(file: Path, words: list[str], update: bool, junit: Path | None) -> int:
    planned, alpha = check_file.plan_checks(file, parse_overrides(words, multirun=False))
    with_baseline = [each.name for each in planned if each.check.baseline]
    baselines = {} if update else check_file.read_baselines(file, with_baseline)
    path, status, placed = _run_afresh(planned)
    if status > 128:
        return status
    results: Results = []
    cells = {each.name: gather(runs).cells[0] for each, runs in zip(planned, placed, strict=True)}
    for each in planned:
        with check_file.about_check(file, each.name):
            verdicts = _judge(each, cells[each.name], baselines.get(each.name), alpha)
        results += [(each.name, cells[each.name], verdict) for verdict in verdicts]
    bad = sum(verdict.outcome in ("failed", "error") for _, _, verdict in results)
    words_for = {"failed": "FAILED", "error": "ERROR", "recorded": "not recorded" * bool(bad)}
    rows = [
        [words_for.get(v.outcome) or v.outcome, name, v.rule, v.finding] for name, _, v in results
    ]
    print(aligned([["outcome", "check", "rule", "found"], *rows]))
    print(f"\n{len(results) - bad} of {len(results)} passed. The runs are in {path}")
    if update and with_baseline and not bad:
        samples = {e.name: Sample(e.check, cells[e.name]) for e in planned if e.check.baseline}
        check_file.write_baselines(file, {name: s.as_baseline() for name, s in samples.items()})
        print(f"The baselines are in {check_file.baseline_file(file)}")
    if junit:
        _write_junit(junit, file.stem, results)
    return int(bad > 0)
