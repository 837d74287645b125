"""A user's YAML file, within limits of size and nesting."""

import re
from pathlib import Path
from typing import Any

import yaml

from evorun.errors import InputError
from evorun.inputs.text import error_at, read_text

MAX_BYTES = 2**20
MAX_VALUES = 100_000
MAX_DEPTH = 20


class _Loader(yaml.SafeLoader):
    """Leaves as text what YAML 1.1 would misread (010, 1.10, 12:30, no), for its key to convert."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value} is given twice", key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _plain_scalar(loader: yaml.SafeLoader, node: Any) -> Any:
    text = str(node.value)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"-?(0|[1-9]\d{0,17})", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?(0|[1-9]\d*)\.(0|\d*[1-9])", text) else text


for _kind in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _plain_scalar)


def _check_size(path: Path, root: yaml.Node) -> None:
    """Counts each alias as all that it stands for, so a small file cannot expand without end."""
    waiting, counted = [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        if not isinstance(node, yaml.ScalarNode):
            nested = isinstance(node, yaml.MappingNode)
            children = [part for pair in node.value for part in pair] if nested else node.value
            waiting += [(child, depth + 1) for child in children]
            counted += len(children)
        if counted > MAX_VALUES or depth > MAX_DEPTH:
            raise InputError(
                f"{path} is past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels."
            )


def _hint(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    if "alias" in f"{error.context} {error.problem}":
        return '; put a value that starts with * in quotes, as in "*10**"'
    nearby = "".join(text.split("\n")[max(0, line - 1) : line + 1])
    if "\t" in nearby or "\u00a0" in nearby:
        return "; use plain spaces, not tabs or no-break spaces"
    return ""


def read_yaml(path: Path) -> dict[Any, Any]:
    return parse_yaml(path, read_text(path, MAX_BYTES))


def parse_yaml(path: Path, text: str) -> dict[Any, Any]:
    try:
        loader = _Loader(text)
        if root := loader.get_single_node():
            _check_size(path, root)
        content = loader.construct_document(root) if root else {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise error_at(path, line + 1, f"{error.problem}{_hint(error, text, line)}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not YAML: {str(error).splitlines()[0]}.") from error
    except RecursionError as error:
        raise InputError(f"{path} is past the limit of {MAX_DEPTH} levels.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold settings such as 'problem: tsp', one a line.")
    return content
