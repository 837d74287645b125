"""Which of the user's own modules a file imports, found by reading the code and not running it."""

import ast
import contextlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterator
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}


@lru_cache(1000)
def _names_imported(source: bytes, package: str) -> list[str]:
    """Wherever they stand, so also inside functions. Some are attributes, and no modules."""
    names: list[str] = []
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import(names=aliases):
                    names += [alias.name for alias in aliases]
                case ast.ImportFrom(module=module, level=level, names=aliases):
                    with contextlib.suppress(ImportError):
                        base = importlib.util.resolve_name("." * level + (module or ""), package)
                        names += [f"{base}.{alias.name}" for alias in aliases]
                case ast.Call(
                    func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                    args=[ast.Constant(value=str(name))],
                ):
                    names.append(name)
    return names


def _top_level(name: str, folder: Path) -> ModuleSpec | None:
    if name in ("", "evorun", "__main__") or name in sys.stdlib_module_names:
        return None
    with contextlib.suppress(ImportError, ValueError):
        # The second finds packages that are installed as editable.
        return PathFinder.find_spec(name, [str(folder), *sys.path]) or importlib.util.find_spec(
            name
        )
    return None


def _modules_on_the_way(name: str, folder: Path) -> Iterator[tuple[str, Path]]:
    """Importing a.b.c runs a, a.b and a.b.c."""
    parts = name.split(".")
    spec, depth = _top_level(parts[0], folder), 1
    while spec:
        if spec.has_location and (path := Path(str(spec.origin)).resolve()).is_file():
            if _INSTALLED & {*path.parts} or path.is_relative_to(sysconfig.get_path("stdlib")):
                return
            yield ".".join(parts[:depth]), path
        inside = list(spec.submodule_search_locations or ())
        spec = PathFinder.find_spec(parts[depth], inside) if parts[depth:] else None
        depth += 1


def own_modules(names: list[str], folder: Path) -> dict[str, Path]:
    """These modules and all that they import, by name, but for what is installed."""
    found: dict[str, Path] = {}
    waiting, seen = list(names), set(names)
    while waiting:
        for name, path in _modules_on_the_way(waiting.pop(), folder):
            if name not in found and path.suffix == ".py":
                package = name if path.stem == "__init__" else name.rpartition(".")[0]
                waiting += (new := set(_names_imported(path.read_bytes(), package)) - seen)
                seen |= new
            found[name] = path
    return dict(sorted(found.items()))


def imported_by(script: Path) -> dict[str, Path]:
    return own_modules(_names_imported(script.read_bytes(), ""), script.parent)
