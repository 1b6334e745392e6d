"""Matches the names that people type, whatever their case and the odd spaces pasted with them."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from zopa.document.text import listing, quote

_BLANK = "\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_UNSEEN = "\xad\u200b\u200e\u200f\u2060\ufeff"
_PLAIN = str.maketrans(_BLANK, " " * len(_BLANK), _UNSEEN)
_ESCAPES = {repr(each)[1:-1]: each for each in _BLANK + _UNSEEN}

LOOK_ALIKE = re.compile(f"[{_BLANK}{_UNSEEN}]")


def plain_spaces(text: str) -> str:
    """The text without invisible characters, and with every unusual space made a plain one."""
    return text if text.isascii() else text.translate(_PLAIN)


def tidy(name: str) -> str:
    """The name on one line, with one plain space between its words."""
    return " ".join(plain_spaces(name).split())


def character_name(character: str) -> str:
    name = unicodedata.name(character).lower()
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def explain_spaces(message: str) -> str:
    """Adds the name of any such character that the message quotes, since users cannot see it."""
    for escape, character in _ESCAPES.items():
        if escape in message:
            return f"{message}; {escape} is {character_name(character)}, so retype that text"
    return message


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
