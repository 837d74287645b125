"""A layer is the nested settings from one source: a file, or the command line."""

from collections.abc import Mapping
from typing import Any

from evorun import registry
from evorun.errors import InputError
from evorun.settings import leaves

Layer = dict[str, Any]

CHOICE_GROUPS = (*registry.GROUPS, "termination")
# Where an algorithm that wraps another names it.
METHOD = "algorithm/method"
LAUNCHER = "hydra/launcher"
# Below it stand the names of a user's columns, which may have dots and slashes.
TYPES = "problem.types"
# One path, or a list of them.
DEPENDS_ON = "problem.depends_on"
# Below it stand regular expressions, under names that the user chooses.
PATTERNS = "problem.patterns"


def is_path_key(key: str) -> bool:
    """By convention, so that a plug-in's paths need no quoting either."""
    is_file = key.endswith((".file", "_file")) and f"{TYPES}." not in key
    is_file &= f"{PATTERNS}." not in key
    return key in ("output", "initial", "data") or is_file


def merged(base: Layer, top: Layer) -> Layer:
    result = dict(base)
    for key, value in top.items():
        below = result.get(key)
        both_nested = isinstance(below, dict) and isinstance(value, dict)
        result[key] = merged(result[key], value) if both_nested else value
    return result


def layer_of(settings: Mapping[str, Any]) -> Layer:
    """Nest dotted keys, and turn each `group: choice` into `group: {name: choice}`."""
    layer: Layer = {}
    for key, value in leaves(settings):
        above, types, column = key.partition(f"{TYPES}.")
        parts = (above + types).replace("/", ".").split(".")
        parts[-1] += column
        if "/".join(parts) in (*CHOICE_GROUPS, METHOD):
            parts.append("name")
        elif "/".join(parts) == LAUNCHER:
            # To Hydra, a launcher's `name` is the name of its jobs.
            parts.append("kind")
        if parts[0] == "hydra" and parts[1:2] != ["launcher"]:
            raise InputError(f"{key} is not supported. Choose the folder with output=DIR.")
        if "plugin" in parts[1:3]:
            raise InputError(f"{key} cannot be set: a plug-in describes itself in its own file.")
        for part in reversed(parts):
            value = {part: value}
        layer = merged(layer, value)
    return layer


def section(layer: Layer, group: str) -> Layer:
    """The group's own mapping inside the layer, or a new empty one."""
    for part in group.split("/"):
        layer = layer.get(part) or {}
        if not isinstance(layer, dict):
            raise InputError(f"{part}={layer} is not a setting: write {part}.KEY=VALUE.")
    return layer


def choice(layer: Layer, group: str) -> str | None:
    name = section(layer, group).get("name")
    return None if name is None else str(name)


def method_of(layer: Layer) -> registry.Plugin:
    """The algorithm that does the searching: the chosen one, or the one that it wraps."""
    algorithm = registry.find("algorithm", str(choice(layer, "algorithm")))
    if not algorithm.wraps:
        return algorithm
    return registry.find("algorithm", choice(layer, METHOD) or algorithm.defaults["method"]["name"])


def overlay(base: Layer, top: Layer) -> Layer:
    """`top` wins. Where it replaces a plug-in, settings that only the old one had are dropped."""
    result = layer_of(merged(base, top))
    for group in (*registry.GROUPS, METHOD):
        old, new = choice(base, group), choice(top, group)
        if old and new and old != new:
            kind = "algorithm" if group == METHOD else group
            before, after = registry.find(kind, old), registry.find(kind, new)
            for key in before.defaults.keys() - after.defaults.keys() - section(top, group).keys():
                section(result, group).pop(key, None)
    if choice(base, "algorithm") and choice(result, "algorithm"):
        unused = {*method_of(base).operators} - {*method_of(result).operators}
        for role in unused - section(top, "operators").keys():
            section(result, "operators").pop(role, None)
    if "termination" in top and "replay_evaluations" not in section(top, "termination"):
        section(result, "termination").pop("replay_evaluations", None)
    return result
