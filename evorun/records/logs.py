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

USUAL_ROW_BYTES = 200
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


def whole_log(path: Path) -> io.BytesIO:
    """A run that is under way, or was killed, can have half a row at the end. That is left out."""
    text = path.read_bytes()
    return io.BytesIO(text[: text.rfind(b"\n") + 1])


def sampled_log(path: Path, rows: int = 1000) -> io.BytesIO:
    """The header, about this many evenly spaced rows and the last, however long the file is."""
    size = path.stat().st_size
    if size <= rows * USUAL_ROW_BYTES:
        return whole_log(path)
    with path.open("rb") as file:
        kept = {0: file.readline()}
        for offset in range(0, size, size // rows):
            file.seek(offset)
            start = offset + len(file.readline())
            kept[start] = file.readline()
        start = file.seek(max(0, size - 16 * USUAL_ROW_BYTES)) + len(file.readline())
        for line in file:
            kept[start], start = line, start + len(line)
    return io.BytesIO(b"".join(kept[at] for at in sorted(kept) if kept[at].endswith(b"\n")))
