"""The results of checks as JUnit XML, with a test case for each rule."""

from pathlib import Path
from xml.etree import ElementTree

from evorun.analysis.gate import CheckResult
from evorun.records.files import write_whole


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def write_junit(path: Path, suite_name: str, checks: list[CheckResult]) -> None:
    outcomes = [result.outcome for check in checks for result in check.rules]
    counts = {"tests": len(outcomes), "failures": outcomes.count("failed")}
    counts["errors"] = outcomes.count("error")
    root = ElementTree.Element("testsuites")
    attributes = {"name": _printable(suite_name)} | {key: str(n) for key, n in counts.items()}
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    for check in checks:
        for result in check.rules:
            case = ElementTree.SubElement(suite, "testcase", classname=_printable(suite_name))
            case.set("name", _printable(f"{check.name}: {result.rule}"))
            case.set("time", f"{check.cell.column('seconds').sum():.3f}")
            if tag := {"failed": "failure", "error": "error"}.get(result.outcome):
                ElementTree.SubElement(case, tag, message=_printable(result.finding))
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))
