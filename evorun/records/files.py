"""Writing files so that a crash leaves the old one whole, and text so that it stays text."""

import csv
import hashlib
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evorun.errors import InputError

FORMAT = 1
# A longer number after a plus is more likely a telephone's.
_SIGNED_NUMBER = re.compile(r"-|(-[\d.,]+|\+\d{1,6}([.,]\d+)?)([eE][-+]?\d+)?")


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)


def checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def record_text(record: dict[str, Any]) -> str:
    """Strict JSON, which has no NaN or infinity, stamped with the format's version."""
    return json.dumps(_strict({"format": FORMAT} | record), indent=2, ensure_ascii=False) + "\n"


def write_record(path: Path, record: dict[str, Any]) -> None:
    write_whole(path, record_text(record))


def check_format(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise ValueError(f"it is not a record of format {FORMAT}, which this evorun reads")
    return record


def read_record(path: Path, *required: str) -> dict[str, Any]:
    try:
        record = check_format(json.loads(path.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error
    if missing := [key for key in required if key not in record]:
        raise InputError(f"{path} cannot be read: it has no '{missing[0]}'.")
    return record


def _inert(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe leads it."""
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula and not _SIGNED_NUMBER.fullmatch(cell) else cell


def csv_text(rows: Iterable[Sequence[Any]], quote_text: bool = False) -> str:
    text = io.StringIO()
    quoting: Any = csv.QUOTE_NONNUMERIC if quote_text else csv.QUOTE_MINIMAL
    csv.writer(text, lineterminator="\n", quoting=quoting).writerows(
        map(_inert, row) for row in rows
    )
    return text.getvalue()
