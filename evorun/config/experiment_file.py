"""A user's experiment file, as a layer."""

import os
from pathlib import Path
from typing import Any

from evorun import registry
from evorun.config.layers import (
    DEPENDS_ON,
    LAUNCHER,
    PATTERNS,
    Layer,
    is_path_key,
    layer_of,
    overlay,
    section,
)
from evorun.errors import InputError
from evorun.inputs.yaml_file import read_yaml
from evorun.records.folder import literal
from evorun.settings import leaves
from evorun.user_code import file_and_name

MAX_INCLUDES = 50
# These are run as commands, so a file from someone else must not set them.
COMMAND_LINE_ONLY = ("setup", "additional_parameters")


def _anchored(folder: Path, key: str, value: Any) -> Any:
    """A path in a file is relative to that file, in a sweep's lists too."""
    if key.startswith(PATTERNS):
        return value
    if isinstance(value, list):
        return [_anchored(folder, key.removeprefix("sweep."), item) for item in value]
    if isinstance(value, dict):
        return {name: _anchored(folder, f"{key}.{name}", item) for name, item in value.items()}
    is_argument = key == "problem.command" and os.path.isfile(folder / str(value))  # noqa: PTH113
    if (
        not (is_path_key(key) or key == DEPENDS_ON or is_argument or file_and_name(value))
        or value is None
        or str(value).startswith(("~", "${"))
    ):
        return value
    return str(Path(literal(str(folder)), str(value)))


def _own_settings(path: Path, content: dict[Any, Any]) -> Layer:
    layer = layer_of(content)
    for key in section(layer, LAUNCHER).keys() & COMMAND_LINE_ONLY:
        raise InputError(f"{path}: give hydra.launcher.{key} on the command line, not in a file.")
    anchored = {key: _anchored(path.parent, key, value) for key, value in leaves(layer)}
    if isinstance(command := section(layer, "problem").get("command"), list):
        # These lie in each call's own folder, whatever else has their name.
        own = [
            Path(str(section(layer, "problem").get(k))).name
            for k in ("template_file", "result_name")
        ]
        pairs = zip(command, anchored["problem.command"], strict=True)
        anchored["problem.command"] = [
            old if old in (*own, "input.json") else new for old, new in pairs
        ]
    return layer_of(anchored)


def packaged_experiment(name: Any) -> Path:
    return Path(str(registry.config_file("experiment", str(name))))


def _defaults_entry(path: Path, entry: Any, opened: list[Path]) -> Layer:
    if entry in ("config", "/config"):
        return {}
    if isinstance(entry, str):
        name = entry if entry.endswith((".yaml", ".yml")) else f"{entry}.yaml"
        return _include(path.parent / name, opened)
    if not isinstance(entry, dict) or len(entry) != 1:
        raise InputError(f"{path}: each entry under defaults is 'GROUP: CHOICE' or a file's name.")
    ((group, name),) = entry.items()
    group = str(group).removeprefix("override ").strip(" /")
    if group == "experiment":
        return _include(packaged_experiment(name), opened)
    return layer_of({group: name})


def _include(path: Path, opened: list[Path]) -> Layer:
    opened.append(path)
    if len(opened) > MAX_INCLUDES:
        raise InputError(f"{opened[0]} includes itself, or more than {MAX_INCLUDES} files.")
    return experiment_layer(path, read_yaml(path), opened)


def experiment_layer(path: Path, content: dict[Any, Any], opened: list[Path]) -> Layer:
    """Settings that stand in the file at `path`, with all that they include."""
    content = dict(content)
    entries = content.pop("defaults", None) or []
    if not isinstance(entries, list):
        raise InputError(f"{path}: defaults must be a list, with entries like '- algorithm: de'.")
    if "experiment" in content:
        entries = [{"experiment": content.pop("experiment")}, *entries]
    layer: Layer = {}
    for entry in entries if "_self_" in entries else [*entries, "_self_"]:
        own = entry == "_self_"
        top = _own_settings(path, content) if own else _defaults_entry(path, entry, opened)
        layer = overlay(layer, top)
    return layer


def load_experiment(path: Path) -> Layer:
    return _include(path, [])
