"""Reads a user's file as text, in any of the encodings in which people save files."""

import math
from pathlib import Path

from zopa.errors import InputError

MAX_BYTES = 10_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of preference. Windows-1252 is last, since it can decode nearly any bytes."""


def read_bytes(path: Path, max_bytes: int | None = MAX_BYTES) -> bytes:
    try:
        if max_bytes is not None and path.stat().st_size > max_bytes:
            raise InputError(f"{path}: the file is over the limit of {max_bytes // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path, max_bytes: int | None = MAX_BYTES) -> str:
    return decode(read_bytes(path, max_bytes), str(path))


def decode(data: bytes, source: str) -> str:
    """The text, without a byte-order mark and with every line ending in `\\n`."""
    from charset_normalizer import from_bytes

    # Its threshold is for prose, and would turn away a table full of signs and figures.
    found = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = min(found, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    advice = "not text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252; save it as UTF-8"
    if best is None:
        raise InputError(f"{source}: {advice}")
    text = str(best)
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{source}, line {line}: it has a NUL byte, so it is {advice}")
    return text.replace("\r\n", "\n").replace("\r", "\n")
