"""Finds every algorithm, problem, encoding and operator, built in or not.

A plug-in is a class and a config file. An entry point in the group `evorun.plugins` names a
package of config files, laid out by group. Each file describes its class under `plugin:` and gives
the class's default settings. Listing and matching read only these files, so they import nothing.
"""

import pkgutil
from collections import ChainMap
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import yaml

from evorun.errors import InputError, suggest
from evorun.user_code import absolute, file_and_name, load_module

# It takes every genome and every operator.
GENERAL_ALGORITHM = "ga"
LOCAL_SEARCH, NO_LOCAL_SEARCH = "local_search", "none"
OPERATOR_ROLES = ("selection", "crossover", "mutation", LOCAL_SEARCH)
GROUPS = ("problem", "algorithm", "encoding", *(f"operators/{role}" for role in OPERATOR_ROLES))


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """A problem, algorithm, encoding or operator, as its config file describes it."""

    group: str
    name: str
    defaults: dict[str, Any]
    target: str
    summary: str
    # What a problem searches, and what an encoding can stand for.
    spaces: list[str] = field(default_factory=list)
    # What an encoding makes, and what an algorithm or operator works on. Empty means any.
    genomes: list[str] = field(default_factory=list)
    # The operator roles that an algorithm uses.
    operators: list[str] = field(default_factory=list)
    # What a problem has beyond a score, and what an algorithm cannot do without.
    offers: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    # Choices for the groups that the user leaves open.
    prefers: dict[str, str] = field(default_factory=dict)
    # By name: an algorithm's own defaults for the settings of an operator that is left open.
    operator_settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    # False for an encoding that is used only by name, where another would fit too.
    automatic: bool = True
    # True for an algorithm that runs another, chosen as algorithm.method.
    wraps: bool = False
    # True for an algorithm whose population can take in the members of another.
    migrates: bool = False
    # True for a problem that has several objectives, and an algorithm that takes them.
    several_objectives: bool = False

    def load(self) -> Any:
        if found := file_and_name(self.target):
            return _class_in(*found)
        try:
            return pkgutil.resolve_name(self.target)
        except (ImportError, AttributeError) as error:
            raise InputError(f"{self.group}={self.name} cannot be loaded: {error}.") from error

    def accepts(self, genome: str) -> bool:
        return not self.genomes or genome in self.genomes


@cache
def config_packages() -> list[str]:
    """The built-in package first, so that no other can take over one of its names."""
    packages = {entry.module for entry in entry_points(group="evorun.plugins")}
    return ["evorun.conf", *sorted(packages - {"evorun.conf"})]


@cache
def config_files(group: str) -> dict[str, Traversable]:
    found: dict[str, Traversable] = {}
    for package in config_packages():
        try:
            folder = files(package).joinpath(group)
        except ImportError as error:
            raise InputError(f"The plug-in package {package} is broken: {error}.") from error
        for file in folder.iterdir() if folder.is_dir() else ():
            if file.name.endswith(".yaml"):
                found.setdefault(file.name.removesuffix(".yaml"), file)
    return dict(sorted(found.items()))


def config_file(group: str, name: str) -> Traversable:
    known = config_files(group)
    if name not in known:
        raise InputError(f"Unknown {group} '{name}'. {suggest(name, known)}")
    return known[name]


def _class_in(path: Path, name: str | None) -> Any:
    module = load_module(path)
    classes = {
        key: value
        for key, value in vars(module).items()
        if hasattr(value, "model_fields")
        and isinstance(value, type)
        and value.__module__ == module.__name__
    }
    if name in classes or (name is None and len(classes) == 1):
        return classes[name or next(iter(classes))]
    raise InputError(
        f"Name the plug-in's class, as in {path.name}:NAME. {suggest(name or '', classes)}"
    )


def find(group: str, name: str) -> Plugin:
    """A name can also be a Python file, whose class has its defaults and an optional `plugin`."""
    if (found := file_and_name(name)) is None:
        return _registered(group, name)
    made = _class_in(*found)
    described = ChainMap(*(vars(base).get("plugin", {}) for base in made.__mro__))
    optional = ((key, field) for key, field in made.model_fields.items() if not field.is_required())
    defaults = {key: field.get_default(call_default_factory=True) for key, field in optional}
    try:
        fixed: Any = {"group": group, "name": absolute(name), "target": absolute(name)}
        return Plugin(defaults=defaults, **{"summary": "", **described} | fixed)
    except TypeError as error:
        raise InputError(f"{name} does not describe a plug-in: {error}.") from error


def short_name(name: str) -> str:
    return found[1] or found[0].stem if (found := file_and_name(name)) else name


@cache
def _registered(group: str, name: str) -> Plugin:
    file = config_file(group, name)
    try:
        defaults = yaml.safe_load(file.read_bytes())
        return Plugin(group=group, name=name, defaults=defaults, **defaults.pop("plugin"))
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{file} does not describe a plug-in: {error!r}.") from error


def plugins(group: str) -> list[Plugin]:
    return [find(group, name) for name in config_files(group)]


def _varies(algorithm: Plugin) -> bool:
    return bool(algorithm.operators or algorithm.wraps)


def encodings_for(problem: Plugin, algorithm: Plugin) -> list[Plugin]:
    """The encodings that join the two, a direct one first. Empty if they do not fit."""
    if not set(algorithm.needs) <= set(problem.offers):
        return []
    if problem.several_objectives and not algorithm.several_objectives:
        return []
    joining = [
        encoding
        for encoding in plugins("encoding")
        if set(encoding.spaces) & set(problem.spaces)
        and algorithm.accepts(encoding.genomes[0])
        and set(encoding.needs) <= set(problem.offers)
        # An encoding that has no operators is only for the methods made for it.
        and ("mutation" in encoding.prefers or algorithm.genomes or not _varies(algorithm))
    ]
    if own := algorithm.prefers.get("encoding"):
        joining = [encoding for encoding in joining if encoding.name == own]
    return sorted(joining, key=lambda e: (e.genomes != e.spaces, not e.automatic))


def algorithms_for(problem: Plugin) -> list[Plugin]:
    return [algorithm for algorithm in plugins("algorithm") if encodings_for(problem, algorithm)]
