"""The limits that a message states, such as a cost or a budget. No sheet is looked at."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from zopa.talk.english import limit_phrases as phrases
from zopa.talk.english.limit_phrases import LimitKind
from zopa.talk.english.money import MONEY
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.words import sentences, words_of
from zopa.talk.reader import Span

_BRACKETED = re.compile(r"\((?=\W?[0-9])")  # "my cost ($30)" reads as "my cost: $30"
_REACH = 16  # words on each side of a figure, which keeps the time linear


class Figure(NamedTuple):
    """A number in a message. `unit` is "$" for money, the word that it counts, or else None."""

    value: Fraction
    unit: str | None
    kind: LimitKind | None
    near_threshold: bool
    span: Span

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


@lru_cache(
    maxsize=4096
)  # the listener and three flags read each message, and scripts repeat theirs
def statement(message: str, currencies: frozenset[str] = frozenset()) -> Statement:
    """`currencies` are the game's own words for money."""
    figures: list[Figure] = []
    texts = []
    for span, sentence in sentences(_BRACKETED.sub(":", message)):
        words, values = _without_money(words_of(sentence), MONEY | currencies)
        text = " ".join(words)
        texts.append(text)
        if values:
            figures += _figures(words, values, bool(phrases.THRESHOLD.search(text)), span)
        elif figures and "?" not in sentence and figures[-1].kind != "other":
            for kind, refers_back in phrases.REFERS_BACK.items():
                if re.search(refers_back, text):
                    figures[-1] = figures[-1]._replace(kind=kind)
    at_cost = bool(figures) and any(re.search(phrases.AT_COST, text) for text in texts)
    return Statement(tuple(figures), at_cost)


def _without_money(
    spoken: list[str], money: frozenset[str]
) -> tuple[list[str], dict[int, tuple[Fraction, bool]]]:
    """Gives the words with `#` for each figure, and each figure's value and whether it is money."""
    words: list[str] = []
    values = {}
    for at, word in enumerate(spoken):
        if is_figure(word) and (value := amount(word)) is not None:
            is_money = not money.isdisjoint(spoken[max(0, at - 1) : at + 2])
            values[len(words)] = Fraction(value), is_money
            words.append("#")
        elif word not in money:
            words.append(word)
    return [*words, "."], values


def _figures(
    words: list[str], values: dict[int, tuple[Fraction, bool]], near_threshold: bool, span: Span
) -> Iterator[Figure]:
    for at, (value, is_money) in values.items():
        counted = None if words[at + 1] in phrases.AFTER_A_PRICE else words[at + 1]
        unit = "$" if is_money else counted
        before = " ".join([*words[max(0, at - _REACH) : at], ""])
        after = " ".join([*words[at + 1 : at + _REACH], ""])
        yield Figure(value, unit, _kind(before, after), near_threshold, span)


def _kind(before: str, after: str) -> LimitKind | None:
    around = (w for w in phrases.AROUND if re.match(w.after, after) and re.search(w.before, before))
    beside = (w for w in phrases.BESIDE if re.match(w.after, after) or re.search(w.before, before))
    found = next(around, None) or next(beside, None)
    if found is None:
        return None
    clause = f"{before.rpartition(',')[2]} {after.partition(',')[0]}"
    kind = found.kind
    if kind == "bound" and phrases.BY_BUDGET.search(f"{before}# {after}"):
        kind = "budget"
    if kind in ("cost", "budget"):
        of_a_part = (phrases.SIDE_COST if kind == "cost" else phrases.SIDE_BUDGET).search(clause)
        if of_a_part or after.startswith("if "):
            return "other"
    return "other" if kind != "within reach" and phrases.SUPPOSED.search(before) else kind
