"""The limits that a message states, such as a cost or a budget. No sheet is looked at."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from zopa.talk.english import limit_grammar as grammar
from zopa.talk.english.limit_grammar import forms
from zopa.talk.english.limit_phrases import AFTER_A_PRICE, limit_phrases
from zopa.talk.english.money import MONEY
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.words import sentences, words_of
from zopa.talk.reader import TextSpan

_BRACKETED = re.compile(r"\((?=\W?[0-9])")  # "my cost ($30)" reads as "my cost: $30"
_REACH = 24  # words on each side of a figure, which keeps the time linear
_THRESHOLD = re.compile(
    r"threshold|reservation|minimum|floor|at least|limit|fall ?back|walk ?away|bottom line|batna"
)

LimitKind = Literal["cost", "budget", "bound", "within reach"]
"""A `cost` or a `budget` is the speaker's own, stated as fact. A `bound` is posture: "the lowest I
can go". A figure is `within reach` in "I can pay 40"."""


class Figure(NamedTuple):
    """A number in a message. `unit` is "$" for money, the word that it counts, or else None."""

    value: Fraction
    unit: str | None
    kind: LimitKind | None
    near_threshold: bool
    span: TextSpan

    @property
    def is_price(self) -> bool:
        """A bare "one" is more often a pronoun than a price."""
        return self.unit == "$" or (self.unit is None and self.value != 1)

    @property
    def is_limit(self) -> bool:
        return self.kind in ("cost", "budget", "bound")


class Statement(NamedTuple):
    """`at_cost` says that the message hints at making no profit."""

    figures: tuple[Figure, ...]
    at_cost: bool


@lru_cache(maxsize=4096)  # the listener and three flags read each message
def statement(message: str, currencies: frozenset[str] = frozenset()) -> Statement:
    """`currencies` are the game's own words for money."""
    said = [(span, text, words_of(text)) for span, text in sentences(_BRACKETED.sub(":", message))]
    if not any(is_figure(word) for _, _, words in said for word in words):
        return Statement((), False)
    figures: list[Figure] = []
    tokens = ["STOP"]
    for span, text, words in said:
        plain, values = _without_money(words, MONEY | currencies)
        near_threshold = bool(_THRESHOLD.search(" ".join(plain)))
        figures += [Figure(value, unit, None, near_threshold, span) for value, unit in values]
        tokens += _classes(plain, "?" in text)
    places = [at for at, token in enumerate(tokens) if token == "#"]
    for at, figure in zip(places, figures, strict=True):
        tokens[at] = "PRICE" if figure.is_price else "some"
    kinds = (
        _kind(" ".join([*tokens[max(0, at - _REACH) : at], "#", *tokens[at + 1 : at + _REACH], ""]))
        for at in places
    )
    return Statement(
        tuple(figure._replace(kind=kind) for figure, kind in zip(figures, kinds, strict=True)),
        bool(forms(grammar.AT_COST).search(" ".join([*tokens, ""]))),
    )


def _without_money(
    spoken: list[str], money: frozenset[str]
) -> tuple[list[str], list[tuple[Fraction, str | None]]]:
    """Gives the words with `#` for each figure, and each figure's value and unit."""
    words, values = [], []
    for at, word in enumerate(spoken):
        if is_figure(word) and (value := amount(word)) is not None:
            following = (spoken[at + 1 : at + 2] or ["."])[0]
            counts = not (following in AFTER_A_PRICE or limit_phrases().longest(spoken, at + 1)[0])
            is_money = not money.isdisjoint(spoken[max(0, at - 1) : at + 2])
            values.append((Fraction(value), "$" if is_money else following if counts else None))
            words.append("#")
        elif word not in money:
            words.append(word)
    return words, values


def _classes(words: list[str], is_question: bool) -> list[str]:
    """A sentence with each phrase as its class. "Can't go higher" gets the "I" that it left out."""
    tokens, at = [], 0
    while at < len(words):
        name, end = limit_phrases().longest(words, at)
        tokens += [words[at]] if name is None else name.split()
        at = max(end, at + 1)
    if is_question or next((each for each in tokens if each in ("ME", "YOU")), "ME") == "YOU":
        return [*tokens, "QUESTION" if is_question else "STOP"]
    return forms(grammar.UNSPOKEN_ME).sub("ME ", " ".join(["STOP", *tokens, "STOP "])).split()[1:]


def _kind(text: str) -> LimitKind | None:
    if forms(grammar.NO_LIMIT).search(text):
        return "bound" if forms(grammar.ULTIMATUM).search(text) else None
    if forms(grammar.COST).search(text):
        return None if forms(grammar.SIDE_COST).search(text) else "cost"
    if not (found := forms(grammar.LIMIT).search(text) or forms(grammar.ULTIMATUM).search(text)):
        return "within reach" if forms(grammar.WITHIN_REACH).search(text) else None
    as_fact = forms(grammar.AS_FACT).search(found[0]) or forms(grammar.BY_BUDGET).search(text)
    return "budget" if as_fact and "# IF" not in text else "bound"
