"""A tree of phrases, word by word, so that finding the longest one takes a few look-ups."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")

_PART = re.compile(r"\(([^()]*)\)(\??)|([^\s()]+)")


class Phrases(Generic[Meaning]):
    __slots__ = ("meaning", "next")

    def __init__(self) -> None:
        self.meaning: Meaning | None = None
        self.next: dict[str, Phrases[Meaning]] = {}

    @classmethod
    def of(cls, patterns: Mapping[Meaning, str]) -> "Phrases[Meaning]":
        """From each meaning's patterns, as `spelt_out` takes them."""
        phrases = cls()
        for meaning, pattern in patterns.items():
            for words in spelt_out(pattern):
                phrases.add(words, meaning)
        return phrases

    def add(self, words: Iterable[str], meaning: Meaning) -> None:
        node = self
        for word in words:
            if word not in node.next:
                node.next[word] = Phrases()
            node = node.next[word]
        node.meaning = meaning

    def longest(self, words: list[str], start: int) -> tuple[Meaning | None, int]:
        """The meaning of the longest phrase at `start`, and where it ends."""
        node, meaning, end = self, None, start
        for at in range(start, len(words)):
            if (following := node.next.get(words[at])) is None:
                break
            node = following
            if node.meaning is not None:
                meaning, end = node.meaning, at + 1
        return meaning, end


def spelt_out(patterns: str) -> Iterator[list[str]]:
    """Every phrase in patterns such as `(that|this)? works; fine by me`."""
    for pattern in re.split(r"[;\n]", patterns):
        parts = [
            [word] if word else choices.split("|") + [""] * len(optional)
            for choices, optional, word in _PART.findall(pattern)
        ]
        if parts:
            yield from (" ".join(choice).split() for choice in product(*parts))
