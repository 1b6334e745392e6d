"""Saying where a user's code went wrong."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zopa.errors import InputError, Stopped
from zopa.seats.credentials import without_keys

_OURS = str(Path(__file__).parents[1])
_LONGEST_CAUSE = 500


@contextmanager
def blame(label: str, kind: str = "agent") -> Iterator[None]:
    """Turns a fault in a user's code into one message with its file and line.

    `sys.exit` is such a fault too, or the command would end as if all had gone well.
    """
    try:
        yield
    except (Stopped, KeyboardInterrupt) as stop:
        stop.args = (without_keys(str(stop)),)
        raise
    except BaseException as error:
        raise InputError(f"{kind} {label}: {fault_in_words(error)}") from error


def fault_in_words(error: BaseException) -> str:
    """A client library's error may quote its key, so those in the environment are taken out."""
    cause = without_keys(str(error).encode(errors="replace").decode())
    if isinstance(error, SystemExit):
        cause = f"it called exit({cause})"
    kind = "" if isinstance(error, InputError | SystemExit) else f"{type(error).__name__}: "
    frames = [f for f in traceback.extract_tb(error.__traceback__) if _OURS not in f.filename]
    place = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
    return f"{kind}{cause[:_LONGEST_CAUSE]}{place}"
