"""CSV logs that grow while a run goes on."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson
from numpy.typing import NDArray


class CsvLog:
    """Holds numbers and evorun's own labels, never a user's text."""

    def __init__(self, path: Path, kept_bytes: int) -> None:
        """Rows past `kept_bytes` are cut off: they came after the checkpoint, and come again."""
        self.size = kept_bytes
        self._file = path.open("ab")
        self._file.truncate(kept_bytes)

    def write(self, columns: Mapping[str, NDArray[Any]]) -> None:
        text = b"" if self.size else ",".join(columns).encode() + b"\n"
        if rows := list(zip(*(column.tolist() for column in columns.values()), strict=True)):
            # The csv module would spend longer on these floats than the search spends on them.
            nested = orjson.dumps(rows)
            text += nested[2:-2].replace(b"],[", b"\n").replace(b"null", b"") + b"\n"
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
