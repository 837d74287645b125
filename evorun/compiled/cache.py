"""The disk cache of compiled kernels.

Numba's own cache misses an edit to a callee in another file, and two processes that fill it at
once can swap each other's entries. Here each entry is a file named by a hash of all that it
depends on, so neither can happen.
"""

import contextlib
import hashlib
import os
import pickle
import shutil
import sys
import time
import uuid
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

IDLE_SECONDS_KEPT = 14 * 24 * 3600


@cache
def source_digest(package: str) -> str:
    digest = hashlib.sha256()
    # In a clone, evorun's search path goes on to the repository, which is not all source.
    roots = list(sys.modules[package].__path__)[:1]
    if package == "evorun" and (problems := find_spec("evorun.problems")):
        roots += problems.submodule_search_locations or []
    for root in roots:
        for path in sorted(Path(root).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def cache_folder() -> Path:
    """One folder for each version of evorun's source. Folders long unused are removed."""
    base = os.environ.get("NUMBA_CACHE_DIR")
    root = Path(base, "evorun") if base else platformdirs.user_cache_path("evorun")
    folder = root / "kernels" / source_digest("evorun")[:20]
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        for other in folder.parent.iterdir():
            if other.stat().st_mtime < time.time() - IDLE_SECONDS_KEPT:
                shutil.rmtree(other)
    return folder


class KernelCache(NullCache):
    """The entries of one kernel, one for each set of argument types."""

    def __init__(self, function: Callable[..., Any], package: str, checked: bool) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._inputs = (
            source_digest(package),
            function.__code__.co_firstlineno,
            sys.version,
            numba.__version__,
            np.__version__,
            (checked, numba.config.BOUNDSCHECK, numba.config.OPT),
        )

    def _path(self, argument_types: Any, codegen: Any) -> Path:
        key = repr((self._inputs, str(argument_types), codegen.magic_tuple()))
        return cache_folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Cached code needs only the runtime, not the compiler's slow-loading library.
        rtsys.initialize(target_context)
        try:
            payload = pickle.loads(self._path(sig, target_context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        result = CompileResult._rebuild(target_context, *payload)
        # Numba drops these. A caller compiled now would then load without the threads it needs.
        result.library._reload_init.update(result.reload_init or ())
        return result

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals or cres.lifted:
            return
        path = self._path(sig, cres.codegen)
        draft = path.with_name(uuid.uuid4().hex)
        # A read-only or full cache costs compile time, and nothing else.
        with contextlib.suppress(OSError):
            draft.write_bytes(dumps(cres._reduce()))
            draft.replace(path)


def cache_for(function: Callable[..., Any], checked: bool) -> KernelCache | None:
    """None for a closure or a loose script, whose code no package's source pins down."""
    package = function.__module__.partition(".")[0]
    if function.__closure__ or not hasattr(sys.modules.get(package), "__path__"):
        return None
    return KernelCache(function, package, checked)
