"""What every command shares: its call, its two output streams and its exit status."""

import inspect
import io
import json
import logging
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TextIO, TypeVar

import typer

from zopa.document import printable
from zopa.errors import InputError, Stopped
from zopa.signals import signalled, silence

if TYPE_CHECKING:
    from rich.console import RenderableType

T = TypeVar("T")

FAILED_AUDIT, BAD_INPUT, STOPPED = 1, 2, 3


class Output(NamedTuple):
    """A command's result: JSON values, one a line, or else a view of them.

    `then` is the rest of a command that has something to show before it is done.
    """

    records: Iterable[object]
    view: Callable[[], "RenderableType"]
    stopped: str | None = None
    status: int = 0
    then: Callable[[], "Output"] | None = None


class Outlet(io.TextIOWrapper):
    """A standard stream that ignores write errors, so that a closed terminal does not end a run.

    If it carries `results` to a file or a pipe, errors are still raised, except after a signal.
    """

    def __init__(self, stream: TextIO, *, results: bool) -> None:
        own = os.fdopen(os.dup(stream.fileno()), "wb")
        super().__init__(own, stream.encoding, "backslashreplace", line_buffering=True)
        self._must_arrive = results and not own.isatty()

    def write(self, text: str) -> int:
        self._attempt(partial(super().write, text))
        return len(text)

    def flush(self) -> None:
        self._attempt(super().flush)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError:
            if self._must_arrive and not signalled():
                raise
            silence(self.fileno())


def reporting(command: Callable[..., Output]) -> Callable[..., None]:
    @wraps(command)
    def run(**arguments: Any) -> None:
        step(partial(command, **arguments), arguments["as_json"])

    def step(work: Callable[[], Output], as_json: bool) -> None:
        notes = _NotePrinter()
        logging.getLogger("zopa").addHandler(notes)
        try:
            # Whatever a user's own agent prints must not end up in the JSON.
            with redirect_stdout(sys.stderr if as_json else sys.stdout):
                output = work()
        except InputError as error:
            _leave("Error", error, BAD_INPUT)
        except BrokenPipeError:
            raise
        except OSError as error:
            _leave("Error", f"{error.filename or 'a file'}: {error.strerror}", BAD_INPUT)
        except (Stopped, KeyboardInterrupt) as stop:
            _leave("Stopped", str(stop) or "interrupted", STOPPED)
        finally:
            logging.getLogger("zopa").removeHandler(notes)
        if as_json:
            for record in output.records:
                print(json.dumps(record))
        else:
            show(output.view())
        if output.then:
            step(output.then, as_json)
        if output.stopped:
            _leave("Stopped", output.stopped, STOPPED)
        raise typer.Exit(output.status)

    return run


def call(function: Callable[..., T], given: Mapping[str, Any], *own: str, **changed: object) -> T:
    """Passes a command's arguments, its `locals()`, on to a public function under the same names.

    Those that only the command reads are its `own`. Long work gets a progress bar, and dear work
    a question.
    """
    arguments = {k: v for k, v in given.items() if k not in (*own, "as_json", "yes")} | changed
    takes = inspect.signature(function).parameters
    if "confirm" in takes and not given.get("yes") and os.isatty(0):  # or nobody could answer
        arguments["confirm"] = _ask_to_go_on
    if "progress" in arguments or "progress" not in takes:
        return function(**arguments)
    from zopa.cli.progress import live_progress

    with live_progress() as progress:
        return function(**arguments, progress=progress)


def resumable(reason: str | None) -> str | None:
    advice = "Repeat the command to resume; a changed model or setting needs a new run folder."
    return reason and f"{reason.rstrip('.')}. {advice}"


def opens_browser(asked: bool | None, as_json: bool) -> bool:
    return sys.stdout.isatty() and not as_json if asked is None else asked


def show(view: "RenderableType") -> None:
    from rich.console import Console

    if isinstance(view, str):  # a document, which must not be wrapped or styled
        print(view, end="")
    else:
        Console(highlight=False).print(view)


def _ask_to_go_on() -> bool:
    print("Go on? (--yes skips this question) [y/N] ", end="", file=sys.stderr, flush=True)
    # Not input(): `serve` asks from a thread, whose lock on sys.stdin would outlive a Ctrl-C.
    return os.read(0, 1024).strip().lower() in (b"y", b"yes")


def _say(kind: str, message: object) -> None:
    print(f"{kind}: {printable(str(message))}", file=sys.stderr)


def _leave(kind: str, message: object, status: int) -> NoReturn:
    _say(kind, message)
    raise typer.Exit(status)


class _NotePrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say("Note", record.getMessage())
