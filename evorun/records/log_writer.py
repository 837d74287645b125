"""Logs that grow while a run goes on."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from evorun.compiled import Array, Word, kernel

COMMA, POINT, NEWLINE, LAST_OF_NULL = b",.\nl"


@kernel
def _lay_out(json: Array, whole: Array, text: Array) -> int:
    """A flat JSON list as rows. A whole number loses its ".0", and a null all its letters."""
    size, column = 0, 0
    for place in range(1, len(json)):
        letter = json[place]
        if letter == COMMA or place == len(json) - 1:
            if json[place - 1] == LAST_OF_NULL:
                size -= 4
            elif whole[column] and json[place - 2] == POINT:
                size -= 2
            column = column + 1 if column + 1 < len(whole) else 0
            letter = np.uint8(COMMA if column else NEWLINE)
        text[Word(size)] = letter
        size += 1
    return size


def _lines(columns: list[NDArray[Any]]) -> bytes:
    """JSON is nearly CSV, and the csv module would take longer than the search itself."""
    block = np.stack(columns, axis=1, dtype=float).ravel()
    json = np.frombuffer(orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
    whole, text = np.array([c.dtype.kind in "iu" for c in columns]), np.empty(len(json), np.uint8)
    return text[: _lay_out(json, whole, text)].tobytes()


def _csv_rows(columns: Mapping[str, NDArray[Any]]) -> bytes:
    """A column of objects holds ready bytes: evorun's own labels, never a user's text."""
    if len(next(iter(columns.values()))) == 0:
        return b""
    if all(column.dtype != object for column in columns.values()):
        return _lines(list(columns.values()))
    pieces = []
    for is_text, group in groupby(columns.values(), lambda column: column.dtype == object):
        alike = list(group)
        pieces += [column.tolist() for column in alike] if is_text else [_lines(alike).splitlines()]
    return b"\n".join([*map(b",".join, zip(*pieces, strict=True)), b""])


class Log:
    """A table or a text that is appended to."""

    def __init__(self, path: Path, kept_bytes: int) -> None:
        """Rows past `kept_bytes` are cut off: they came after the checkpoint, and come again."""
        self.size = kept_bytes
        self._file = path.open("ab")
        self._file.truncate(kept_bytes)
        self._header: list[str] = []
        if kept_bytes:
            with path.open(encoding="utf-8") as file:
                self._header = file.readline().rstrip("\n").split(",")

    def write(self, content: Mapping[str, NDArray[Any]] | str) -> None:
        if isinstance(content, str):
            text = content.encode()
        else:
            if self._header and self._header != list(content):
                # The method has changed since the log began, and its columns with it.
                empty = np.full(len(next(iter(content.values()))), np.nan)
                content = {name: content.get(name, empty) for name in self._header}
            text = (b"" if self.size else ",".join(content).encode() + b"\n") + _csv_rows(content)
        self._file.write(text)
        self._file.flush()
        self.size += len(text)

    def close(self) -> None:
        self._file.close()
