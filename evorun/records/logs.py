"""Reading logs back."""

import io
from pathlib import Path

USUAL_ROW_BYTES = 200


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
