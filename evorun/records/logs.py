"""Logs that grow while a run goes on."""

import io
from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

_DTYPE = attrgetter("dtype")


def _numbers(block: NDArray[Any]) -> bytes:
    """JSON is nearly CSV, and the csv module would take longer than the search itself."""
    text = orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY)
    return text if np.isfinite(block).all() else text.translate(None, b"nul")


def _cells(columns: list[NDArray[Any]]) -> list[list[bytes]]:
    """Neighbouring columns of one dtype, as pieces of each row's text."""
    if columns[0].dtype == object:
        return [column.tolist() for column in columns]
    if len(columns) == 1:
        return [_numbers(np.ascontiguousarray(columns[0]))[1:-1].split(b",")]
    return [_numbers(np.column_stack(columns))[2:-2].split(b"],[")]


def _csv_rows(columns: Mapping[str, NDArray[Any]]) -> bytes:
    """A column of objects holds ready bytes: evorun's own labels, never a user's text."""
    if len(next(iter(columns.values()))) == 0:
        return b""
    blocks = [b for _, alike in groupby(columns.values(), _DTYPE) for b in _cells(list(alike))]
    return b"\n".join([*map(b",".join, zip(*blocks, strict=True)), b""])


class Log:
    def __init__(self, path: Path, kept_bytes: int) -> None:
        """Rows past `kept_bytes` are cut off: they came after the checkpoint, and come again."""
        self.size = kept_bytes
        self._file = path.open("ab")
        self._file.truncate(kept_bytes)

    def write(self, content: Mapping[str, NDArray[Any]] | str) -> None:
        if isinstance(content, str):
            text = content.encode()
        else:
            text = (b"" if self.size else ",".join(content).encode() + b"\n") + _csv_rows(content)
        self._file.write(text)
        self._file.flush()
        self.size += len(text)

    def close(self) -> None:
        self._file.close()


def sampled_log(path: Path, rows: int = 2000) -> io.BytesIO:
    """The header, evenly spaced rows and the last whole row, in memory that stays bounded."""
    with path.open("rb") as file:
        step = max(1, sum(1 for _ in file) // rows)
        file.seek(0)
        kept, last = [file.readline()], b""
        for number, line in enumerate(file):
            if line.endswith(b"\n"):
                kept += [] if number % step else [line]
                last = line if number % step else b""
    return io.BytesIO(b"".join([*kept, last]))
