"""Invisible characters and unusual spaces, which often come with pasted text."""

import re
import unicodedata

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
