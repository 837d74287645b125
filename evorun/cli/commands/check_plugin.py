"""evorun check-plugin FILE.py[:CLASS] [KEY=VALUE ...]"""

import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path

from evorun import api, registry
from evorun.contract.case import PROBLEMS, BrokenPromiseError, Case, sized
from evorun.contract.probes import searched
from evorun.contract.promises import PROMISES
from evorun.engine.interfaces import Algorithm
from evorun.engine.run import first_line
from evorun.errors import InputError
from evorun.operators import roles
from evorun.user_code import file_and_name

GROUPS = {
    api.Algorithm: "algorithm",
    Algorithm: "algorithm",
    roles.Selection: "operators/selection",
    roles.Crossover: "operators/crossover",
    roles.Mutation: "operators/mutation",
}


def _method_words(reference: str) -> tuple[list[str], registry.Plugin]:
    """An operator is tried within the genetic algorithm."""
    plugin = registry.find("algorithm", reference)
    groups = [group for base, group in GROUPS.items() if issubclass(plugin.load(), base)]
    if not groups:
        raise InputError(f"{reference} is no algorithm, selection, crossover or mutation.")
    return [f"algorithm={registry.GENERAL_ALGORITHM}", f"{groups[0]}={plugin.name}"], plugin


def _cases(words: list[str], plugin: registry.Plugin, folder: str) -> list[Case]:
    """One for each kind of genome that it names. If it names none, the first on which it runs."""
    cases = [
        Case(words, name, sized(name), Path(tempfile.mkdtemp(dir=folder)))
        for name in sorted(PROBLEMS, key=lambda name: name != "sphere")
    ]
    if named := set() if {*api.KINDS[:-1]} <= {*plugin.genomes} else {*plugin.genomes}:
        return [case for case in cases if named & {*registry.find("problem", case.problem).spaces}]
    working = (case for case in cases if not _failure(lambda c: searched(c.experiment(300)), case))
    return [next(working, cases[0])]


def _failure(promise: Callable[[Case], object], case: Case) -> str | None:
    try:
        promise(case)
    except BrokenPromiseError as broken:
        return f"On {case.problem}: {broken}"
    except Exception as error:
        return f"On {case.problem}: {first_line(error)}"
    return None


def check_plugin(reference: str, words: list[str]) -> int:
    if not file_and_name(reference) and Path(reference).suffix:
        raise InputError(f"{reference} is no Python file. Give FILE.py or FILE.py:CLASS.")
    method, plugin = _method_words(reference)
    broken = 0
    with tempfile.TemporaryDirectory() as folder:
        if not (cases := _cases([*method, *words], plugin, folder)):
            raise InputError(f"{reference} works on none of the genomes that can be checked.")
        # Bad settings are refused once, and not by every promise.
        cases[0].experiment(1)
        print(f"Checking {reference} on {', '.join(case.problem for case in cases)}.", flush=True)
        for promise in PROMISES:
            failure = next(filter(None, (_failure(promise, case) for case in cases)), None)
            print(f"{'FAILED' if failure else 'passed'}  {promise.__doc__}", flush=True)
            if failure:
                print(textwrap.indent(textwrap.fill(failure, 92), " " * 8))
                broken += 1
    print(f"{len(PROMISES) - broken} of {len(PROMISES)} passed.")
    return int(broken > 0)
