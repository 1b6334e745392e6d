"""Loading a user's code from a file or an installed package."""

import importlib.util
import os
import sys
from collections.abc import Set
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from zopa.document import fold, read_text, unknown
from zopa.errors import InputError
from zopa.seats.blame import blame
from zopa.seats.sources import digest_of_file, digest_of_object, folder_of, imported_files

_agent_folders: dict[Path, str] = {}
"""Each with its entry in `sys.path`, whose closing separator tells it from the user's own."""

_imported_as: dict[Path, bytes] = {}
"""The source of each module that an agent imports, as it was when it was last imported."""


@dataclass(frozen=True)
class Code:
    """A user's function, class or object.

    `source` is the digest of what was loaded from a `file` or a package; an object that was passed
    in has none. `siblings` names the modules beside the file that it imports, and `directory`
    is the working directory that it changed to as it was imported.
    """

    target: Any
    name: str
    source: str | None = None
    file: Path | None = None
    siblings: frozenset[str] = frozenset()
    directory: Path | None = None

    def check_imports(self) -> None:
        """Python keeps one module of each name, so two agents cannot each have their own."""
        for name in sorted(self.siblings):
            folder = folder_of(name)
            if self.file and folder not in (None, self.file.parent):
                raise InputError(
                    f"{self.file} imports {name} from its own folder, but a module of that name in"
                    f" {folder} is in use too; rename one of them"
                )

    def enter_directory(self) -> None:
        """Its relative paths mean what it expects while it plays. A session changes back."""
        if self.directory:
            os.chdir(self.directory)


@cache
def installed() -> dict[str, EntryPoint]:
    return {fold(entry.name): entry for entry in entry_points(group="zopa.agents")}


def from_package(name: str) -> Code:
    """The package's version is not enough to tell an edit, if it is installed as editable."""
    entry = installed()[name]
    with blame(f"{name}: cannot load {entry.value}"), chdir(Path.cwd()):
        target = entry.load()
    return Code(target, name, f"{entry.dist and entry.dist.version} {digest_of_object(target)}")


def from_file(path: Path, name: str) -> Code:
    """What a Python file defines under `name`. The file can import the modules beside it."""
    source, file, here = read_text(path), path.resolve(), Path.cwd()
    code = Code(None, name, file=file, siblings=_make_importable(file))
    code.check_imports()
    spec = importlib.util.spec_from_file_location(
        f"zopa_agent_{digest_of_file(file, file.parent)}", file
    )
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with blame(str(path)), chdir(here):
        exec(compile(source, str(path), "exec"), vars(module))
        directory = None if Path.cwd() == here else Path.cwd()
        # It may have added to `sys.path`, so only now are all its modules known.
        imports, digest = imported_files(file, file.parent), digest_of_file(file, file.parent)
    _imported_as.update({each: each.read_bytes() for each in imports})
    _refuse_borrowing(file, {each for names in imports.values() for each in names})
    defined = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
    if not callable(vars(module).get(name)):
        raise InputError(f"{path}: {unknown('function or class', name, defined)}")
    return replace(code, target=vars(module)[name], source=digest, directory=directory)


def _make_importable(file: Path) -> frozenset[str]:
    """Has `import` find a file's modules as they now are, and names those that lie beside it.

    Its folder comes after the installed packages in `sys.path`, and before other agents' folders.
    """
    folder = file.parent
    entry = _agent_folders[folder] = f"{folder}{os.sep}"
    places = (place for place, each in enumerate(sys.path) if each in _agent_folders.values())
    first = next(places, len(sys.path))
    sys.path[first:] = dict.fromkeys([entry, *sys.path[first:]])
    importlib.invalidate_caches()
    imports = imported_files(file, folder)
    names = {name for each in imports.values() for name in each if "." not in name}
    modules = imports.keys() - {file}
    for each in modules:  # Python's cache misses an edit that keeps the size, within a second
        cached = Path(importlib.util.cache_from_source(str(each)))
        with suppress(OSError):
            if cached.stat().st_mtime <= each.stat().st_mtime:
                cached.unlink()
    edited = any(_imported_as.get(each) not in (None, each.read_bytes()) for each in modules)
    own = {each.relative_to(folder).parts[0] for each in modules if each.is_relative_to(folder)}
    siblings = frozenset(name for name in names if own & {name, f"{name}.py"})
    outdated = {name for name in siblings if folder_of(name) in _agent_folders.keys() - {folder}}
    outdated |= set(filter(folder_of, names - {"__main__"} if edited else ()))
    for module in [each for each in sys.modules if each.partition(".")[0] in outdated]:
        del sys.modules[module]
    return siblings


def _refuse_borrowing(file: Path, imports: Set[str]) -> None:
    """An agent that lacks a module must not play with another agent's module of that name."""
    others = _agent_folders.keys() - {file.parent}
    own_path = [each for each in sys.path if each not in map(_agent_folders.get, others)]
    for name in sorted(each for each in imports if others and "." not in each):
        if folder_of(name) in others and not PathFinder.find_spec(name, own_path):
            raise InputError(f"{file} imports {name}, but only {folder_of(name)} has that module")
