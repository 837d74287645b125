"""Code that a config names: FILE.py, FILE.py:NAME or PACKAGE.MODULE:NAME. Loading it runs it."""

import contextlib
import hashlib
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from evorun.errors import InputError

_IN_A_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.DOTALL)


def file_and_name(reference: Any) -> tuple[Path, str | None] | None:
    """None unless it refers to a file."""
    found = _IN_A_FILE.fullmatch(reference) if isinstance(reference, str) else None
    return (Path(found[1]).expanduser(), found[2]) if found else None


def absolute(reference: str) -> str:
    if (found := file_and_name(reference)) is None:
        return reference
    return f"{found[0].resolve()}{':' * bool(found[1])}{found[1] or ''}"


@contextlib.contextmanager
def shielded() -> Iterator[None]:
    """Undo what a user's code may do to the process that the search would feel."""
    import numpy as np  # Listing plug-ins must not pay for this.

    with contextlib.chdir(os.getcwd()), np.errstate(**np.geterr()):  # noqa: PTH109
        yield


def _failure(error: BaseException, what: Any) -> InputError:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(what)]
    line = f", line {frames[-1].lineno}" if frames else ""
    return InputError(f"{what}{line} cannot be loaded: {type(error).__name__}: {error}")


def load_module(path: Path) -> ModuleType:
    """As for a script, the files beside it can be imported. An edited file is loaded afresh."""
    if not path.is_file():
        raise InputError(f"There is no file at {path.resolve()}.")
    path, source = path.resolve(), path.read_bytes()
    name = f"evorun_file_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        sys.path += [] if str(path.parent) in sys.path else [str(path.parent)]
        try:
            with shielded():
                exec(compile(source, path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise _failure(error, path) from error
    return sys.modules[name]


def load_function(reference: str) -> Any:
    if found := file_and_name(reference):
        function = getattr(load_module(found[0]), found[1] or "", None)
    else:
        sys.path += [] if str(Path.cwd()) in sys.path else [str(Path.cwd())]
        try:
            with shielded():
                function = pkgutil.resolve_name(reference)
        except Exception as error:
            raise _failure(error, reference) from error
    if not callable(function):
        raise InputError(f"{reference} is not a function. Write it as FILE.py:NAME or MODULE:NAME.")
    return function
