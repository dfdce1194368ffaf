"""The files that a plugin's code comes from, so that the host notices an edit to any of them."""

import ast
import contextlib
import importlib.util
import os
import site
import sys
import sysconfig
import time
from collections.abc import Iterator
from importlib.machinery import all_suffixes
from pathlib import Path

_INSTALLED = {Path(folder) for folder in [*site.getsitepackages(), site.getusersitepackages()]}
_STANDARD = Path(sysconfig.get_path("stdlib"))


def sources() -> list[str]:
    """List the modules that are loaded, those that the user's own code may load later, and the packages' records.

    The standard library is left out. An installed package that is not loaded yet is known by its record.
    """
    loaded = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    files = {Path(file).absolute() for file in loaded.values() if isinstance(file, str) and os.path.isfile(file)}
    names = {name.partition(".")[0] for name in loaded}
    pending = [file for file in files if _is_own(file)]
    seen: set[str] = set()
    while pending:
        file = pending.pop()
        _drop_doubtful_bytecode(file)
        for name in set(_imports(file)) - seen:
            seen.add(name)
            found = set(_files_of(name)) - files
            files |= found
            pending += filter(_is_own, found)
    files = {file for file in files if _is_own(file) or _is_installed(file)}
    return sorted(map(str, files.union(_records(names | seen))))


def _is_installed(file: Path) -> bool:
    return any(file.is_relative_to(folder) for folder in _INSTALLED)


def _is_own(file: Path) -> bool:
    return not _is_installed(file) and not file.is_relative_to(_STANDARD)


def _imports(file: Path) -> Iterator[str]:
    """Yield the top-level name of each import in a file, wherever it stands, and of each import_module("name")."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # it is compiled, or fails when it is imported
        return
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(module=str(name), level=0):
                yield name.partition(".")[0]
            case ast.Call(func=ast.Attribute(attr=called) | ast.Name(id=called), args=[ast.Constant(str(name)), *_]):
                if called in ("import_module", "__import__"):
                    yield name.partition(".")[0]


def _files_of(name: str) -> Iterator[Path]:
    """Yield a module's file without importing it, and all the modules of a package that is the user's own."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return
    if spec is None:
        return
    if spec.origin and os.path.isfile(spec.origin):
        yield Path(spec.origin).absolute()
    for folder in (Path(location).absolute() for location in spec.submodule_search_locations or []):
        if _is_own(folder):
            modules = (file for file in folder.rglob("*") if file.name.endswith(tuple(all_suffixes())))
            yield from (file for file in modules if file.suffix != ".pyc" and file.is_file())


def _records(names: set[str]) -> Iterator[Path]:
    """Yield the installer's list of files and hashes for each package that has one of the names."""
    for folder in _INSTALLED:
        for record in folder.glob("*.dist-info/RECORD"):
            lines = record.read_text(errors="replace").splitlines()
            if any(line.partition("/")[0].partition(".")[0] in names for line in lines):
                yield record


def _drop_doubtful_bytecode(file: Path) -> None:
    """Python knows a source by its size and whole second, so it would miss a second edit within that second."""
    if time.time() - file.stat().st_mtime < 2:
        with contextlib.suppress(OSError):
            os.unlink(importlib.util.cache_from_source(str(file)))
