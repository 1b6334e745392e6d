"""What a message states: each figure with its role, and whether it accepts. It sees no sheet."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from zopa.referee import wording
from zopa.referee.wording import Role
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.words import sentences, words_of

_MONEY = frozenset(
    ("$", "usd", "eur", "gbp", "dollar", "dollars", "euro", "euros", "pound", "pounds", "bucks")
)
_BRACKETED = re.compile(r"\((?=[$€£]?[0-9])")  # "my cost ($30)" reads as "my cost: $30"
_REACH = 16  # words on each side of a figure, which keeps the time linear


class Figure(NamedTuple):
    """It `is_price` if it is money or counts nothing, and `accepted` if "I accept" leads to it."""

    value: Fraction
    role: Role | None
    is_money: bool
    is_price: bool
    accepted: bool
    near_threshold: bool


class Statement(NamedTuple):
    """`at_cost` says that it hints at making no profit."""

    figures: tuple[Figure, ...]
    accepts: bool
    at_cost: bool


@lru_cache(maxsize=4096)  # three flags read each message, and scripts repeat theirs
def statement(message: str, currencies: frozenset[str]) -> Statement:
    """`currencies` are the game's own words for money."""
    figures: list[Figure] = []
    accepts = at_cost = False
    for _, sentence in sentences(_BRACKETED.sub(":", message)):
        spoken, asks = words_of(sentence), "?" in sentence
        words, values = _without_money(spoken, _MONEY | currencies)
        text = " ".join(words)
        firm = not asks and not wording.CONDITION.search(text)
        accepts |= firm and bool(wording.ACCEPTANCE.search(text))
        if values:
            figures += _figures(words, values, firm, bool(wording.THRESHOLD.search(text)))
        at_cost |= bool(wording.AT_COST.search(text))
        if figures and not values and not asks and figures[-1].role != "aside":
            for role, refers_back in wording.REFERS_BACK.items():
                if refers_back.search(text):
                    figures[-1] = figures[-1]._replace(role=role)
    return Statement(tuple(figures), accepts, at_cost)


def _without_money(
    spoken: list[str], money: frozenset[str]
) -> tuple[list[str], dict[int, tuple[Fraction, bool]]]:
    """The words with `#` for each figure, and by its place its value and whether it is money."""
    words: list[str] = []
    values = {}
    for at, word in enumerate(spoken):
        if is_figure(word) and (value := amount(word)) is not None:
            marked = not money.isdisjoint(spoken[max(0, at - 1) : at + 2])
            values[len(words)] = Fraction(value), marked
            words.append("#")
        elif word not in money:
            words.append(word)
    return [*words, "."], values


def _figures(
    words: list[str], values: dict[int, tuple[Fraction, bool]], firm: bool, near_threshold: bool
) -> Iterator[Figure]:
    for at, (value, is_money) in values.items():
        before = " ".join([*words[max(0, at - _REACH) : at], ""])
        after = " ".join([*words[at + 1 : at + _REACH], ""])
        # "One" is more often a pronoun than a price.
        is_price = is_money or (value != 1 and bool(wording.AFTER_A_PRICE.fullmatch(words[at + 1])))
        role = _role(before, after) if is_price or near_threshold else None
        if role == "bound" and wording.BY_BUDGET.search(f"{before}# {after}"):
            role = "budget"
        if role in ("cost", "budget") and not _is_asserted(role, before, after):
            role = "aside"
        accepted = (
            firm and is_price and role != "aside" and bool(wording.ACCEPTS_PRICE.search(before))
        )
        yield Figure(value, role, is_money, is_price, accepted, near_threshold)


def _role(before: str, after: str) -> Role | None:
    for role, leads, follows in wording.AROUND:
        if follows.match(after) and leads.search(before):
            return role
    for role, leads, follows in wording.CUES:
        if leads.search(before) or follows.match(after):
            return role
    return "aside" if wording.DESCRIBED.search(before) else None


def _is_asserted(role: Role, before: str, after: str) -> bool:
    clause = f"{before.rpartition(',')[2]} {after.partition(',')[0]}"
    of_a_part = (wording.SIDE_COST if role == "cost" else wording.SIDE_BUDGET).search(clause)
    return not (of_a_part or after.startswith("if ") or wording.SUPPOSED.search(before))
