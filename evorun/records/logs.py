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


def _cells(columns: list[NDArray[Any]]) -> list[bytes]:
    """Each row's part of the text. The csv module would take longer than the search itself."""
    block = np.column_stack(columns)
    rows = block.tolist() if block.dtype == object else block
    nested = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)
    return nested[2:-2].replace(b"null", b"").split(b"],[")


def _csv_rows(columns: Mapping[str, NDArray[Any]]) -> bytes:
    """For numbers and evorun's own labels, never a user's text."""
    if len(next(iter(columns.values()))) == 0:
        return b""
    blocks = (_cells(list(alike)) for _, alike in groupby(columns.values(), _DTYPE))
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
