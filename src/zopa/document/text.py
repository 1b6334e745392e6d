"""Formats values, lists and counts for messages."""

import json
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """The text with its control characters escaped, so that it is safe to print in a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def quote(value: object) -> str:
    """A value as an error message shows it: quoted, escaped and short."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Iterable[str], most: int = 20) -> str:
    every = list(names)
    more = f", ... ({len(every)} in all)" if len(every) > most else ""
    return ", ".join(every[:most]) + more


def joined(words: Sequence[str], conjunction: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def plural(count: int, noun: str) -> str:
    many = f"{noun[:-1]}ies" if noun.endswith(("ly", "ty", "ry")) else f"{noun}s"
    return f"{count:,} {noun if count == 1 else many}"
