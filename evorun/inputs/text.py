"""A user's file as text."""

from pathlib import Path

from evorun.errors import InputError

MAX_DATA_BYTES = 256 * 2**20


def check_file_size(path: Path, max_bytes: float = MAX_DATA_BYTES) -> None:
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes // 2**10:,} KiB.")


def read_text(path: Path, max_bytes: float = MAX_DATA_BYTES) -> str:
    try:
        check_file_size(path, max_bytes)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def error_at(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path}, line {line}: {problem}.")
