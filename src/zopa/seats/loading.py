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
from zopa.seats.sources import digest_of_file, imported_files, is_installed

_agent_folders: dict[Path, str] = {}
"""Each with its entry in `sys.path`, whose closing separator tells it from the user's own."""

_imported_as: dict[Path, bytes] = {}
"""The source of each file beside an agent, when an agent that imports it was last loaded."""


@dataclass(frozen=True)
class Code:
    """A user's function, class or object.

    `source` is the digest of its `file`, or the version of its package; an object that was passed
    in has neither. `siblings` names the modules beside the file that it imports, and `directory`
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
            folder = _folder_of(name)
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
    entry = installed()[name]
    with blame(f"{name}: cannot load {entry.value}"), chdir(Path.cwd()):
        return Code(entry.load(), name, entry.dist.version if entry.dist else "")


def from_file(path: Path, name: str) -> Code:
    """What a Python file defines under `name`. The file can import the modules beside it."""
    source, file, here = read_text(path), path.resolve(), Path.cwd()
    imports = imported_files(file, file.parent)
    siblings = _make_importable(imports.keys() - {file}, file.parent)
    code = Code(None, name, digest_of_file(file, file.parent), file, siblings)
    code.check_imports()
    spec = importlib.util.spec_from_file_location(f"zopa_agent_{code.source}", file)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with blame(str(path)), chdir(here):
        exec(compile(source, str(path), "exec"), vars(module))
        directory = None if Path.cwd() == here else Path.cwd()
    _refuse_borrowing(file, {each for names in imports.values() for each in names})
    defined = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
    if not callable(vars(module).get(name)):
        raise InputError(f"{path}: {unknown('function or class', name, defined)}")
    return replace(code, target=vars(module)[name], directory=directory)


def _make_importable(files: Set[Path], folder: Path) -> frozenset[str]:
    """Has `import` find these files of a folder as they now are, and gives their modules' names.

    The folder comes after the installed packages in `sys.path`, and before other agents' folders.
    """
    entry = _agent_folders[folder] = f"{folder}{os.sep}"
    places = (place for place, each in enumerate(sys.path) if each in _agent_folders.values())
    first = next(places, len(sys.path))
    sys.path[first:] = dict.fromkeys([entry, *sys.path[first:]])
    importlib.invalidate_caches()
    sources = {each: each.read_bytes() for each in files}
    edited = any(_imported_as.get(each, source) != source for each, source in sources.items())
    _imported_as.update(sources)
    for each in files:  # Python's cache misses an edit that keeps the size, within a second
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(each))).unlink()
    names = frozenset(each.relative_to(folder).parts[0].removesuffix(".py") for each in files)
    outdated = _agent_folders.keys() if edited else _agent_folders.keys() - {folder}
    for name in [name for name in names if _folder_of(name) in outdated]:
        for module in [each for each in sys.modules if each.partition(".")[0] == name]:
            del sys.modules[module]
    return names


def _refuse_borrowing(file: Path, imports: Set[str]) -> None:
    """An agent that lacks a module must not play with another agent's module of that name."""
    others = _agent_folders.keys() - {file.parent}
    own_path = [each for each in sys.path if each not in map(_agent_folders.get, others)]
    for name in sorted(each for each in imports if others and "." not in each):
        if _folder_of(name) in others and not PathFinder.find_spec(name, own_path):
            raise InputError(f"{file} imports {name}, but only {_folder_of(name)} has that module")


def _folder_of(name: str) -> Path | None:
    """Where `import name` leads, unless that is an installed package or nothing."""
    spec = None
    with suppress(ValueError):  # a module that was made by hand
        spec = importlib.util.find_spec(name)
    origin = [spec.origin] if spec and spec.has_location else []
    place = next(iter((spec and spec.submodule_search_locations) or origin), None)
    return None if place is None or is_installed(place) else Path(place).parent.resolve()
