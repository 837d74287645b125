"""Code that a config names: FILE.py, FILE.py:NAME or PACKAGE.MODULE:NAME. Loading it runs it."""

import contextlib
import hashlib
import os
import pickle
import pkgutil
import re
import sys
import traceback
import uuid
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from evorun.errors import InputError
from evorun.user_imports import imported_by, own_modules

_IN_A_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.DOTALL)
_PREFIX = "evorun_file_"
# The user's own modules that loaded code imports, with the file and its state at that time.
_imported: dict[str, tuple[Path, tuple[int, int] | None]] = {}
_HELD_PREFIX = "evorun.minimize/"
# The callables that have no file to be loaded from, by the references that stand for them.
_held: dict[str, Callable[..., Any]] = {}


def file_and_name(reference: Any) -> tuple[Path, str | None] | None:
    """None unless it refers to a file."""
    found = _IN_A_FILE.fullmatch(reference) if isinstance(reference, str) else None
    return (Path(found[1]).expanduser(), found[2]) if found else None


def absolute(reference: str) -> str:
    if (found := file_and_name(reference)) is None:
        return reference
    return f"{found[0].resolve()}{':' * bool(found[1])}{found[1] or ''}"


def imports_of(reference: str) -> dict[str, Path]:
    """The user's own modules that this code needs, by their names."""
    if reference.startswith(_HELD_PREFIX):
        return {}
    if found := file_and_name(reference):
        return imported_by(found[0].resolve()) if found[0].is_file() else {}
    return own_modules([reference.partition(":")[0]], Path.cwd())


def _state_of(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None


def _forget_edited_modules() -> None:
    """Python would go on with the old code, in a notebook that calls evorun again after an edit."""
    if any(_state_of(path) != state for path, state in _imported.values()):
        for name in [*_imported, *(name for name in sys.modules if name.startswith(_PREFIX))]:
            sys.modules.pop(name, None)
        _imported.clear()


def _make_room(reference: str, folder: Path) -> None:
    """Two projects in one sweep may each have a module of the same name."""
    sys.path += [] if str(folder) in sys.path else [str(folder)]
    for name, path in imports_of(reference).items():
        if _imported.get(name, (path,))[0] != path:
            sys.modules.pop(name, None)
        first = None if "." in name else PathFinder.find_spec(name)
        if first and first.origin and Path(first.origin).resolve() != path:
            sys.path.insert(0, str(folder))


def _remember_imports(reference: str) -> None:
    """Afterwards, since the code may add to the search path."""
    _imported.update({name: (p, _state_of(p)) for name, p in imports_of(reference).items()})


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


def place_of_error(error: BaseException) -> str:
    """The last line of a user's file that it passed through, in brackets, if there is one."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(f, line) for f, line in frames if f.f_globals.get("__name__", "").startswith(_PREFIX)]
    return f" ({Path(own[-1][0].f_code.co_filename).name}, line {own[-1][1]})" if own else ""


def load_module(path: Path) -> ModuleType:
    """As for a script, the files beside it can be imported. An edited file is loaded afresh."""
    if not path.is_file():
        raise InputError(f"There is no file at {path.resolve()}.")
    path, source = path.resolve(), path.read_bytes()
    name = _PREFIX + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    _forget_edited_modules()
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        _make_room(str(path), path.parent)
        try:
            with shielded():
                exec(compile(source, path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise _failure(error, path) from error
        _remember_imports(str(path))
    return sys.modules[name]


@contextlib.contextmanager
def holding(function: Callable[..., Any], name: str) -> Iterator[str]:
    """A reference to any callable, which this process can load inside the block.

    No two are alike, since nothing shows whether two closures compute the same.
    """
    word = re.sub(r"\W", "", name)
    reference = f"{_HELD_PREFIX}{word}-{uuid.uuid4().hex[:12]}"
    _held[reference] = function
    try:
        yield reference
    finally:
        del _held[reference]


def _held_function(reference: str) -> Callable[..., Any]:
    if reference not in _held:
        raise InputError(
            "This run's function was an object that was passed to evorun.minimize, and the run's "
            "folder has no copy of it. The run cannot be resumed, verified or replayed. To go on "
            "from its best design, call evorun.minimize again with that as x0."
        )
    return _held[reference]


def portable(reference: str) -> str | bytes:
    """What another process needs in order to load the function."""
    if not reference.startswith(_HELD_PREFIX):
        return reference
    # Unlike pickle, it takes lambdas and closures.
    import cloudpickle

    return bytes(cloudpickle.dumps(_held_function(reference)))


def load_portable(function: str | bytes) -> Any:
    return pickle.loads(function) if isinstance(function, bytes) else load_function(function)


def load_function(reference: str) -> Any:
    if reference.startswith(_HELD_PREFIX):
        return _held_function(reference)
    if found := file_and_name(reference):
        function = getattr(load_module(found[0]), found[1] or "", None)
    else:
        _forget_edited_modules()
        _make_room(reference, Path.cwd())
        try:
            with shielded():
                function = pkgutil.resolve_name(reference)
        except Exception as error:
            raise _failure(error, reference) from error
        _remember_imports(reference)
    if not callable(function):
        raise InputError(f"{reference} is not a function. Write it as FILE.py:NAME or MODULE:NAME.")
    return function
