"""Telling the configurations of a study apart by as few settings as will do."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from evorun.registry import OPERATOR_ROLES

ABSENT = object()
PREFIXES = ("problem.", "algorithm.", "operators.", "termination.")
CHOICES = ("algorithm.method", "encoding", *(f"operators.{role}" for role in OPERATOR_ROLES))


@dataclass(eq=False)
class Setup:
    """A configuration's settings by dotted key, and those of them that name it."""

    settings: dict[str, Any]
    # The checksum of each input file, by its key.
    inputs: dict[str, str]
    problem_traits: dict[str, Any] = field(default_factory=dict)
    method_traits: dict[str, Any] = field(default_factory=dict)

    def identity(self, key: str) -> str:
        return str(self.inputs.get(key, self.settings.get(key, ABSENT)))


def value_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def short_key(key: str) -> str:
    return next((key.removeprefix(prefix) for prefix in PREFIXES if key.startswith(prefix)), key)


def label(traits: dict[str, Any]) -> str:
    (_, name), *others = traits.items()
    return " ".join([str(name), *(f"{short_key(k)}={value_text(v)}" for k, v in others)])


def _grouped(setups: list[Setup], by: Callable[[Setup], Hashable]) -> list[list[Setup]]:
    groups = defaultdict(list)
    for setup in setups:
        groups[by(setup)].append(setup)
    return list(groups.values())


def _shown_values(parts: list[list[Setup]], key: str) -> list[Any]:
    """A file goes by its name, with the start of its checksum where names are alike."""
    values = [part[0].settings.get(key, ABSENT) for part in parts]
    checksums = [part[0].inputs.get(key) for part in parts]
    values = [PurePath(str(v)).name if c else v for v, c in zip(values, checksums, strict=True)]
    return [
        f"{value}#{checksum[-6:]}" if checksum and values.count(value) > 1 else value
        for value, checksum in zip(values, checksums, strict=True)
    ]


def _split(
    setups: list[Setup],
    keys: Sequence[str],
    traits: Callable[[Setup], dict[str, Any]],
    scope: Callable[[Setup], Hashable],
) -> None:
    """The first key always names a setup. Another does if it tells two in one scope apart."""
    groups = [setups]
    for key in keys:
        refined = []
        for group in groups:
            scopes = {scope(setup) for setup in group}
            if key != keys[0] and len({(scope(s), s.identity(key)) for s in group}) == len(scopes):
                refined.append(group)
                continue
            parts = _grouped(group, lambda setup: setup.identity(key))  # noqa: B023
            for part, value in zip(parts, _shown_values(parts, key), strict=True):
                for setup in part if value is not ABSENT else ():
                    traits(setup)[key] = value
            refined += parts
        groups = refined


def _precedence(key: str) -> int:
    """Causes before what follows from them: a choice sets defaults, and a budget the horizon."""
    if key in ("problem", "algorithm"):
        return 0
    if key in CHOICES or key.startswith("termination."):
        return 1
    return 4 if key == "fingerprint" else 3 if key.endswith(".horizon") else 2


def name_setups(setups: list[Setup]) -> None:
    """A default that merely follows the problem, such as a rate of 1/n, makes no new method."""
    keys = sorted(dict.fromkeys(key for s in setups for key in s.settings), key=_precedence)
    of_problem = [key for key in keys if key.partition(".")[0] == "problem"]
    _split(setups, of_problem, lambda setup: setup.problem_traits, lambda _: None)
    problems = {setup: label(setup.problem_traits) for setup in setups}
    of_method = [key for key in keys if key not in of_problem]
    _split(setups, of_method, lambda setup: setup.method_traits, problems.__getitem__)
