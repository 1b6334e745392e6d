"""Matches the names that people type, and suggests the nearest valid one."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable

from zopa.document.spaces import tidy
from zopa.document.text import listing, quote


def fold(name: str) -> str:
    """The form in which names are compared: letter case and outer spaces do not count."""
    if name.isascii():
        return name.strip().lower()
    return unicodedata.normalize("NFC", name.strip().casefold())


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """The message for a name that matches nothing, with the nearest valid one."""
    by_fold = {fold(each): each for each in valid}
    nearest = difflib.get_close_matches(fold(str(name))[:200], by_fold, n=1, cutoff=0.5)
    hint = f"did you mean {quote(by_fold[nearest[0]])}? " if nearest else ""
    return f"unknown {kind} {quote(name)}; {hint}(valid: {listing(by_fold.values())})"


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """Maps each label to its commonest spelling, ignoring case, spacing and final punctuation."""
    usual: dict[str, str] = {}
    found = {}
    for label, _ in Counter(labels).most_common():
        seen = tidy(label)
        key = fold(unicodedata.normalize("NFKC", seen)).rstrip(".,;: ")
        found[label] = usual.setdefault(key or seen, seen)
    return found
