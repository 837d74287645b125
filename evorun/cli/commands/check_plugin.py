"""evorun check-plugin FILE.py[:CLASS] [KEY=VALUE ...]"""

import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path

from evorun import api, registry
from evorun.contract.case import BrokenPromiseError, Case, problems_for, sized
from evorun.contract.promises import PROMISES, beats_random_search
from evorun.engine.interfaces import Algorithm
from evorun.engine.run import first_line
from evorun.errors import IncompatibleError, InputError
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


def _fits(case: Case) -> bool:
    try:
        case.experiment(1)
    except IncompatibleError:
        return False
    return True


def _failure(promise: Callable[[Case], None], case: Case) -> str | None:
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
        cases = [
            Case([*method, *words], name, sized(name), Path(tempfile.mkdtemp(dir=folder)))
            for name in problems_for(plugin)
        ]
        if not (cases := list(filter(_fits, cases))):
            raise InputError(f"{reference} works on none of the genomes that can be checked.")
        print(f"Checking {reference} on {', '.join(case.problem for case in cases)}.", flush=True)
        # A method need only be good on the kind of genome that it names first.
        kinds = [registry.find("problem", case.problem).spaces for case in cases]
        main = [c for c, own in zip(cases, kinds, strict=True) if {*plugin.genomes[:1]} & {*own}]
        for promise in PROMISES:
            tried = main or cases if promise is beats_random_search else cases
            failure = next(filter(None, (_failure(promise, case) for case in tried)), None)
            print(f"{'FAILED' if failure else 'passed'}  {promise.__doc__}", flush=True)
            if failure:
                print(textwrap.indent(textwrap.fill(failure, 92), " " * 8))
                broken += 1
    print(f"{len(PROMISES) - broken} of {len(PROMISES)} passed.")
    return int(broken > 0)
