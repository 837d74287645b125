"""KEY=VALUE words on the command line, in Hydra's grammar."""

import itertools
import math
import os
import re
from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override
from hydra.errors import HydraException

from evorun import registry
from evorun.config.layers import DEPENDS_ON, PATTERNS, is_path_key
from evorun.errors import InputError
from evorun.records.folder import literal
from evorun.user_code import file_and_name

MAX_RUNS = 100_000
NAMING_KEYS = {f"problem.{k}" for k in ("target", "ignore", "time", "sheet", "types", "distance")}
_HYDRA_CALL = re.compile(r"(range|choice|sort|shuffle)\([^()]*,.*\)$")
# Up to the next comma outside quotes and brackets.
_BRACKETED = r"\[(?:'[^']*'|\[[^][]*\]|[^][])*+\]|\{[^{}]*\}|\([^()]*\)"
_ITEM = re.compile(rf"""(?=[^,])\s*(?:'[^']*'|"[^"]*")?(?:{_BRACKETED}|[^,])*""")
_MASK = re.compile(r"__u([0-9a-f]{2,5})__")
# Under problem.patterns: keys that hold numbers, and values that are lists or mappings.
_PATTERN_NUMBER = re.compile(r"problem\.patterns\..+\.(min|max|values?|scale)")
_PATTERN_STRUCTURE = re.compile(r"""null$|\[\s*['"{]|\{\s*\w+\s*:""")
_OUTER_COMMA = re.compile(r",(?![^()]*\))")


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1] if quoted else text


def _paths(key: str, text: str, multirun: bool) -> list[Any]:
    """A path is taken as typed: Hydra's grammar would refuse 数据.csv and turn 1.10 into 1.1."""
    if text in ("null", ""):
        return [None]
    one_quoted_path = re.fullmatch(r"'[^']*'|\"[^\"]*\"", text)
    # Unlike Path.exists, this does not raise on a list too long to be one name.
    exists = os.path.exists(text)  # noqa: PTH110
    if multirun and key != "output" and not (one_quoted_path or exists):
        return [literal(_unquoted(part)) for part in text.split(",")]
    return [literal(_unquoted(text))]


def _patterns(text: str) -> list[str]:
    """Schemata are taken as typed too, or 01101 would lose its zero."""
    parts = _unquoted(text).strip("[]").split(",")
    return [_unquoted(part.strip()) for part in parts if part.strip()]


def _names(text: str) -> list[Any]:
    """Columns are taken as typed as well, such as "price (€)", alone, in a list or in a mapping."""
    found: list[Any] = []
    for item in map(str.strip, _ITEM.findall(text)):
        if item[:1] + item[-1:] == "[]":
            found.append(_names(item[1:-1]))
        elif item[:1] + item[-1:] == "{}":
            pairs = (pair.rpartition(":") for pair in _ITEM.findall(item[1:-1]))
            found.append({_unquoted(name.strip()): value.strip() for name, _, value in pairs})
        else:
            found.append(None if item == "null" else _unquoted(item))
    return found


def _unmasked(value: Any) -> Any:
    if isinstance(value, dict):
        return {_unmasked(key): _unmasked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unmasked, value))
    return _MASK.sub(lambda m: chr(int(m[1], 16)), value) if isinstance(value, str) else value


def _parse(key: str, text: str) -> Override:
    # Hydra's grammar has only ASCII in unquoted text.
    masked = "".join(c if c.isascii() else f"__u{ord(c):x}__" for c in text)
    try:
        return OverridesParser.create().parse_override(f"key={masked}")
    except (HydraException, RecursionError) as error:
        raise InputError(
            f"{key}={text[:200]} cannot be parsed. If it is text, put it in inner quotes: "
            f"\"{key}='...'\"."
        ) from error


def _values(key: str, text: str, multirun: bool) -> list[Any]:
    if key == DEPENDS_ON:
        return _names(text if text.startswith("[") or text == "null" else f"[{text}]")
    is_text = not (_PATTERN_NUMBER.fullmatch(key) or _PATTERN_STRUCTURE.match(text))
    if key.startswith(f"{PATTERNS}.") and is_text:
        # A regular expression is taken as typed, with its commas and brackets.
        return [literal(_unquoted(text))]
    if is_path_key(key) or (file_and_name(text) and "," not in text):
        return _paths(key, text, multirun)
    # Hydra's grammar would take a formula for one of its own functions.
    if key in ("problem.expression", "problem.pattern") or key.startswith("problem.definitions."):
        texts = _OUTER_COMMA.split(text) if multirun else [text]
        return [literal(_unquoted(each)) for each in texts]
    if key == "schemata.patterns":
        return [_patterns(text)]
    several = InputError(f"{key}={text} gives several values. Add -m to sweep over them.")
    if key in NAMING_KEYS and not _HYDRA_CALL.match(text):
        if len(names := _names(text)) > 1 and not multirun:
            raise several
        return names or [None]
    override = _parse(key, text)
    if not override.is_sweep_override():
        return [_unmasked(override.value())]
    if not multirun:
        raise several
    if isinstance(pattern := override.value(), Glob):
        values: list[Any] = pattern.filter(list(registry.config_files(key.replace(".", "/"))))
    elif override.is_discrete_sweep():
        try:
            swept = itertools.islice(override.sweep_iterator(), MAX_RUNS + 1)
            values = [_unmasked(Override._convert_value(value)) for value in swept]
        except (ArithmeticError, ValueError, HydraException) as error:
            raise InputError(
                f"{key}={text} needs finite ends, and a step that is not 0."
            ) from error
    else:
        raise InputError(f"{key}={text} is continuous. Use a list, choice(), range() or glob().")
    if not values:
        raise InputError(f"{key}={text} gives no values.")
    return values


def parse_overrides(words: Sequence[str], multirun: bool) -> dict[str, list[Any]]:
    """The values of each key. Hydra's + is allowed but not needed, and ~KEY means KEY=null."""
    overrides = {}
    for word in words:
        key, _, text = word.partition("=")
        text = "null" if key.startswith("~") else text
        key = key.lstrip("+~")
        overrides[key] = _values(key, text, multirun)
    return overrides


def combinations(overrides: dict[str, list[Any]]) -> list[dict[str, Any]]:
    if math.prod(map(len, overrides.values())) > MAX_RUNS:
        raise InputError(f"The sweep has more than the limit of {MAX_RUNS:,} runs.")
    rows = itertools.product(*overrides.values())
    return [dict(zip(overrides, row, strict=True)) for row in rows]
