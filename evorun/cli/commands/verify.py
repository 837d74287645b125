"""evorun verify DIR [problem.file=PATH]"""

from pathlib import Path

from evorun.analysis.digest import fitness_text
from evorun.config.saved import changes_for_verify
from evorun.records.study import runs_of
from evorun.study.verification import MismatchError, verify_run


def verify(path: Path, words: list[str]) -> int:
    changes, status = changes_for_verify(words), 0
    for run in runs_of(path):
        try:
            fitness = verify_run(run.folder, changes)
            summary = run.folder.read_summary() or {}
            shown = fitness_text(summary | {"best_fitness": fitness})
            how = " against new draws" if "fresh_draws" in summary else ""
            print(f"{run.folder.path}: verified{how}, best fitness {shown}")
        except MismatchError as mismatch:
            print(f"{run.folder.path}: FAILED, {mismatch}")
            status = 1
    return status
