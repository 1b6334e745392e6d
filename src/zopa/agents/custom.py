"""A user's own negotiator: a function or a class, given directly, in a file or by entry point."""

import hashlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from pickle import PickleError
from typing import Any

from zopa.document import Node, fold, quote, read_text, unknown
from zopa.errors import InputError, Stopped
from zopa.protocol import Move, View

Strategy = Callable[[View], Move]


@cache
def installed() -> dict[str, EntryPoint]:
    return {fold(entry.name): entry for entry in entry_points(group="zopa.agents")}


def from_file(path: Path, name: str) -> tuple[Any, str]:
    """What a Python file defines under `name`, and a digest of the file."""
    source = read_text(path)
    digest = hashlib.sha256(source.encode()).hexdigest()[:16]
    spec = importlib.util.spec_from_file_location(f"zopa_agent_{digest}", path.resolve())
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As when a script is run, it may import the files beside it.
    if str(path.resolve().parent) not in sys.path:
        sys.path.append(str(path.resolve().parent))
    with _blame(str(path)):
        exec(compile(source, str(path), "exec"), vars(module))
    defined = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
    if not callable(vars(module).get(name)):
        raise InputError(f"{path}: {unknown('function or class', name, defined)}")
    return vars(module)[name], digest


def from_code(label: str, code: Any, settings: Mapping[str, Node]) -> Callable[..., Strategy]:
    """Each seat of each episode gets a new instance of a class, or its own copy of an object.

    Settings are the class's keywords, or else the function's.
    """
    keywords = {key: node.data() for key, node in settings.items()}
    is_class = inspect.isclass(code.func if isinstance(code, partial) else code)

    def make(*_: object) -> Strategy:
        with _blame(label):
            agent = code(**keywords) if is_class else _copied(code)
            decide: Any = getattr(agent, "move", agent)
            if not is_class:
                decide = partial(decide, **keywords)
            inspect.signature(decide).bind("view")
        return partial(_checked_move, label, decide)

    make()  # wrong settings must show before any money is spent
    return make


def _copied(agent: Any) -> Any:
    """What it noted in one seat or episode must not reach another."""
    try:
        return deepcopy(agent)
    except (TypeError, PickleError) as error:
        raise InputError(
            f"it cannot be copied for each seat ({error}); give its class, or a function"
        ) from None


def _checked_move(label: str, decide: Strategy, view: View) -> Move:
    with _blame(f"{label}, as {view.names[view.seat]} in round {view.round + 1}"):
        move = decide(view)
        if not isinstance(move, Move):
            raise InputError(f"returned {quote(move)}, not a move such as view.accept(offer)")
        view.board.check(move.action, move.offer_id)
        return Move(
            move.action,
            view.space.checked(move.deal) if move.action == "propose" else None,
            move.offer_id if move.action in ("accept", "reject") else None,
            None if move.message is None else Node(move.message, "message").text(),
        )


@contextmanager
def _blame(label: str) -> Iterator[None]:
    """Turns a fault in a user's code into one message with its file and line."""
    try:
        yield
    except Stopped:
        raise
    except Exception as error:
        ours = str(Path(__file__).parents[1])
        frames = [f for f in traceback.extract_tb(error.__traceback__) if ours not in f.filename]
        place = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"agent {label}: {kind}{error}{place}") from error
