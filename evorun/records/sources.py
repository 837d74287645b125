"""The files that decide a run: their checksums, and copies of those that are the user's code."""

import difflib
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from evorun.errors import InputError
from evorun.records.files import checksum, write_whole

SOURCES_FOLDER = "saved_sources"
# Other files may be large, or hold data that is not meant to travel with a run.
SOURCE_SUFFIXES = {f".{s}" for s in "py sh bash r m jl js pl rb lua tcl bat ps1".split()}  # noqa: SIM905
MAX_SOURCE_BYTES = 2**20
MAX_FILES_IN_A_FOLDER = 100_000
SHOWN_DIFFERENCES = 12


def _files_under(folder: Path) -> Iterator[Path]:
    """Without hidden files, Python's caches and evorun's own output."""
    count = 0
    for place, folders, names in os.walk(folder):
        is_output = {"config.yaml", "summary.json"} <= {*names} or "study.json" in names
        if is_output and Path(place) != folder:
            folders.clear()
            continue
        folders[:] = sorted(f for f in folders if not f.startswith((".", "__pycache__")))
        if (count := count + len(names)) > MAX_FILES_IN_A_FOLDER:
            raise InputError(f"{folder} has more than {MAX_FILES_IN_A_FOLDER:,} files to check.")
        paths = (Path(place, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _checksum_of(path: Path) -> str:
    if path.is_dir():
        listed = (f"{f.relative_to(path).as_posix()} {_checksum_of(f)}" for f in _files_under(path))
        return checksum(os.fsencode("\n".join(listed)))
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def checksums(files: Mapping[str, Path]) -> dict[str, str]:
    return {key: _checksum_of(path) for key, path in files.items() if path.exists()}


def is_source(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size > MAX_SOURCE_BYTES:
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in SOURCE_SUFFIXES or file.read(2) == b"#!"


def read_sources(files: Iterable[Path]) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in files if is_source(path)}


def save_sources(run: Path, sources: Mapping[Path, bytes]) -> None:
    """They keep their places relative to each other. A later version goes beside the first."""
    roots = {
        drive: os.path.commonpath([path.parent for path in sources if path.drive == drive])
        for drive in {path.drive for path in sources}
    }
    for path, content in sources.items():
        copy = run / SOURCES_FOLDER / path.relative_to(roots[path.drive])
        if copy.exists() and copy.read_bytes() != content:
            copy = copy.with_stem(f"{copy.stem}.{checksum(content)[-6:]}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_whole(copy, content)


def saved_copy(run: Path, digest: str) -> Path | None:
    copies = _files_under(run / SOURCES_FOLDER)
    return next((copy for copy in copies if _checksum_of(copy) == digest), None)


def differences(old: Path, new: Path) -> list[str]:
    """The first lines that were removed (-) and added (+)."""
    before, after = (path.read_text("utf-8", "replace").splitlines() for path in (old, new))
    changes = list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]
    lines = [line[:100] for line in changes if not line.startswith("@@")]
    return lines[:SHOWN_DIFFERENCES] + ["..."] * (len(lines) > SHOWN_DIFFERENCES)
