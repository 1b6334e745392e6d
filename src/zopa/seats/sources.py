"""A digest of a user's source code, by which a run tells whether its agent has been edited."""

import ast
import hashlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

FINGERPRINT_VERSION = 3

_IMPORTERS = ("import_module", "__import__")


def digest_of_file(path: Path, folder: Path) -> str:
    """A digest of a Python file, and of every module that it imports which is not installed."""
    return _digest(each.read_bytes() for each in imported_files(path, folder))


def imported_files(path: Path, folder: Path) -> dict[Path, set[str]]:
    """A file and the user's files that it imports, directly or not, each with all its imports.

    The source is searched, so an import inside a function counts before it has ever run.
    """
    found: dict[Path, set[str]] = {}
    waiting = [(path, folder)]
    while waiting:
        file, root = waiting.pop()
        if file not in found:
            found[file] = set(_imports(file, ".".join(file.parent.relative_to(root).parts)))
            for name in sorted(found[file]):
                for home in dict.fromkeys([root, folder_of(name.partition(".")[0]) or root]):
                    stem = home.joinpath(*name.split("."))
                    files = filter(Path.is_file, (Path(f"{stem}.py"), stem / "__init__.py"))
                    waiting += [(each, home) for each in files]
    return found


def folder_of(name: str) -> Path | None:
    """Where `import name` leads, unless that is an installed package or nothing."""
    spec = None
    with suppress(ValueError):  # a module that was made by hand
        spec = importlib.util.find_spec(name)
    origin = [spec.origin] if spec and spec.has_location else []
    place = next(iter((spec and spec.submodule_search_locations) or origin), None)
    return None if place is None or is_installed(place) else Path(place).parent.resolve()


def _imports(file: Path, package: str) -> Iterator[str]:
    """Every name that may be a module which the file imports, and the packages above each."""
    names: list[str] = []
    with suppress(SyntaxError, ValueError):  # importing it will say what is wrong, and where
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Import():
                    names += [each.name for each in node.names]
                case ast.ImportFrom():
                    base = f"{package}.".rsplit(".", node.level)[0] if node.level else ""
                    names += [f"{base}.{node.module or ''}.{each.name}" for each in node.names]
                case ast.Call(
                    ast.Name(called) | ast.Attribute(attr=called), [ast.Constant(str(name)), *_]
                ) if called in _IMPORTERS:
                    names.append(name)
    for name in names:
        parts = re.findall(r"\w+", name)
        yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


def is_installed(path: str | Path) -> bool:
    """Whether a file is part of Python, of zopa or of an installed package."""
    places = (Path(inspect.__file__).parent, Path(__file__).parents[1])
    in_site = not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts)
    return in_site or any(map(Path(path).is_relative_to, places))


def digest_of_object(code: object) -> str:
    """A digest of a function's, class's or object's source, and of the constants that it holds.

    Lists and dicts count only as they are written in the source, since an agent may keep its
    memory in them.
    """
    parts: list[str] = []
    values: list[tuple[str, str]] = []
    reached: dict[int, object] = {}
    waiting: list[tuple[str, Any]] = [("", code)]
    for name, thing in waiting:  # which grows meanwhile
        if _is_constant(thing):
            values.append((name, repr(thing)))
        elif id(thing) not in reached:
            reached[id(thing)] = thing
            parts.append(_source(thing))
            waiting += _members(thing)
    counters = re.findall(r"\w+", " ".join(re.findall(r"(?:global|nonlocal) .*", "\n".join(parts))))
    parts += [f"{name}={value}" for name, value in values if name not in counters]
    return _digest(part.encode(errors="replace") for part in parts)


def _is_constant(thing: object) -> bool:
    if isinstance(thing, tuple):
        return all(map(_is_constant, thing))
    return isinstance(thing, str | bytes | Number)


def _source(thing: Any) -> str:
    """Its source. In the main program only its own counts, so that a budget there may change."""
    if not isinstance(thing, FunctionType | type | ModuleType):
        return ""
    module, text = inspect.getmodule(thing), thing.__name__
    if _is_library(thing):
        return text
    with suppress(OSError, TypeError):  # no source is kept of what is typed at Python's prompt
        if module and module.__name__ != "__main__":
            file = Path(inspect.getfile(module)).resolve()
            depth = module.__name__.count(".") + (file.name == "__init__.py")
            text += digest_of_file(file, file.parents[min(depth, len(file.parents) - 1)])
        if isinstance(thing, FunctionType):
            return text + inspect.getsource(thing.__code__) + _assignments(thing)
        text += inspect.getsource(thing)
    if isinstance(thing, FunctionType):
        for each in _nested(thing.__code__):
            text += repr([each.co_code, each.co_names, *filter(_is_constant, each.co_consts)])
    return text


def _assignments(function: FunctionType) -> str:
    """The statements of its file that define the lists and dicts which a function uses."""
    used = {name for name, value in _members(function) if isinstance(value, list | dict | set)}
    file = ast.parse("".join(inspect.findsource(function.__code__)[0])) if used else None
    return "".join(
        ast.unparse(each)
        for each in (file.body if file else ())
        if isinstance(each, ast.Assign | ast.AnnAssign)
        and re.split(r"\W", ast.unparse(each))[0] in used
    )


def _members(thing: Any) -> list[tuple[str, Any]]:
    """The values that it refers to, which also decide how it plays, each with its name."""
    if inspect.ismethod(thing):
        return [("", thing.__func__), ("", thing.__self__)]
    if isinstance(thing, property):
        return [("", thing.fget)]
    if isinstance(thing, partial):
        return [*(("", each) for each in (thing.func, *thing.args)), *thing.keywords.items()]
    if isinstance(thing, ModuleType) or _is_library(thing):
        wrapped = inspect.getattr_static(thing, "__wrapped__", None)
        return [("", thing.__wrapped__)] if wrapped else []
    if isinstance(thing, FunctionType):
        names = {name for each in _nested(thing.__code__) for name in each.co_names}
        found = [(name, thing.__globals__.get(name)) for name in sorted(names)]
        for name, cell in zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has not been assigned yet
                found.append((name, cell.cell_contents))
        defaults = (*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values())
        return [*found, *(("", each) for each in defaults)]
    classes = thing.__bases__ if isinstance(thing, type) else [type(thing)]
    attributes = getattr(thing, "__dict__", {}).items()
    own = [(k, v) for k, v in attributes if not k.startswith("__") or inspect.isfunction(v)]
    return [*(("", each) for each in classes), *own]


def _is_library(thing: object) -> bool:
    if isinstance(thing, FunctionType):  # a decorator's wrapper takes the module of what it wraps
        return is_installed(thing.__code__.co_filename)
    module = inspect.getmodule(thing if isinstance(thing, type | ModuleType) else type(thing))
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return is_installed(file) if file else module.__name__ in sys.builtin_module_names


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in filter(inspect.iscode, code.co_consts):
        yield from _nested(each)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
