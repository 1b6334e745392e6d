"""Hears what parties say of their priorities and their limits. When unsure, it hears nothing."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from zopa.game import DealSpace, Numeric
from zopa.talk.english.numbers import is_figure
from zopa.talk.english.phrases import Phrases
from zopa.talk.english.vocabulary import own_currencies, scale_of, units_of
from zopa.talk.english.words import sentences, words_of
from zopa.talk.limits import Figure, statement
from zopa.talk.listener import priorities
from zopa.talk.listener.issue_names import issue_names
from zopa.talk.listener.priorities import Force, Stated

_NUMBERED = re.compile(r"(?:^|[\s,;]+)\(?([1-9])[.)] +")
_LONGEST = 120  # words in a sentence that is listened to
_NO_NAMES: Phrases[int] = Phrases()


class StatedLimit(NamedTuple):
    """The value on one numeric issue that a speaker says it cannot go beyond."""

    issue: int
    value: Fraction


class Heard(NamedTuple):
    """What one message tells. Issues are indices, and `asks` is a question on priorities."""

    most: frozenset[int] = frozenset()
    least: frozenset[int] = frozenset()
    asks: bool = False
    limit: StatedLimit | None = None


class Priorities(NamedTuple):
    most: frozenset[int] = frozenset()
    least: frozenset[int] = frozenset()


NOTHING_HEARD = Heard()


class _Message(NamedTuple):
    """All that can be worked out from a message without knowing the game."""

    sentences: tuple[tuple[list[str], bool], ...]  # the words, and whether it has a question mark
    words: frozenset[str]
    asks: bool
    has_figures: bool


class Listener:
    """Follows one negotiation. It is given every message, in order, whoever spoke it."""

    def __init__(self, space: DealSpace) -> None:
        self._space = space
        self._asker: int | None = None
        self._said: dict[int, Priorities] = {}

    def priorities(self, seat: int) -> Priorities:
        """All that the seat has said of them so far. Later words replace earlier ones."""
        return self._said.get(seat, Priorities())

    def hear(self, seat: int, text: str | None) -> Heard:
        message, space, heard = _parsed(text or ""), self._space, NOTHING_HEARD
        if len(space.issues) > 1:
            if not space.derive(issue_names).next.keys().isdisjoint(message.words):
                heard = self._priorities_in(seat, message)
            if message.asks:
                heard = heard._replace(asks=True)
            self._asker = seat if heard.asks else None
        if message.has_figures and (limit := _limit_in(space, text or "")):
            heard = heard._replace(limit=limit)
        return heard

    def _priorities_in(self, seat: int, message: _Message) -> Heard:
        names, before = self._space.derive(issue_names), self.priorities(seat)
        stated: list[Stated] = []
        asks = False
        for number, (words, question) in enumerate(message.sentences):
            tokens = priorities.tokens_of(words, names)
            found = list(priorities.stated_in(tokens, question))
            if number == 0 and self._asker not in (None, seat) and not (found or question):
                found += priorities.bare_answer(tokens)
            stated += found
            asks |= question and bool(stated) and priorities.asks_back(tokens)
        most = self._most(seat, [each for each in stated if each.rank == "most"])
        least = frozenset[int]().union(*(each.issues for each in stated if each.rank == "least"))
        most, least = most - least, least - most
        if len(least) == len(self._space.issues):
            least = frozenset()
        self._said[seat] = Priorities(most or before.most - least, (before.least | least) - most)
        return Heard(most, least, asks)

    def _most(self, seat: int, stated: list[Stated]) -> frozenset[int]:
        """Short of "matters most", only a few issues count, and only until a priority is known.

        A need counts only where the speaker first turns to the issues. Later it is bargaining.
        """
        top = max((each.force for each in stated), default=Force.NEEDED)
        most = frozenset[int]().union(*(each.issues for each in stated if each.force == top))
        if top == Force.FIRST:
            return most if len(most) < len(self._space.issues) else frozenset()
        late = self.priorities(seat).most or (top == Force.NEEDED and seat in self._said)
        return frozenset() if late or 2 * len(most) > len(self._space.issues) else most


@lru_cache(maxsize=4096)  # scripts repeat their messages
def _parsed(text: str) -> _Message:
    ranked = _NUMBERED.sub(lambda item: " " if item[1] == "1" else ", then ", text)
    said = [_sentence(each) for _, each in sentences(ranked.replace(">", ", then "))]
    words = frozenset(word for each, _, _ in said for word in each)
    has_figures = ranked != text or any(map(is_figure, words))
    return _Message(tuple(s[:2] for s in said), words, any(s[2] for s in said), has_figures)


@lru_cache(maxsize=4096)
def _sentence(sentence: str) -> tuple[list[str], bool, bool]:
    """Its words, whether it has a question mark, and whether it asks for priorities."""
    words, question = words_of(sentence), "?" in sentence
    words = words if len(words) <= _LONGEST else []
    tokens = priorities.tokens_of(words, _NO_NAMES)
    return words, question, priorities.asks_for_priorities(tokens, question)


def _limit_in(space: DealSpace, text: str) -> StatedLimit | None:
    """A budget comes before a bound, a bound before a cost, and a price before a count.

    Two limits of the same rank are none.
    """
    figures = [f for f in statement(text, space.derive(own_currencies)).figures if f.is_limit]
    for rank in product((True, False), ("budget", "bound", "cost")):
        fitting = [list(_fitting(space, f, text)) for f in figures if (f.is_price, f.kind) == rank]
        if limits := {each[0] for each in fitting if len(each) == 1}:
            return limits.pop() if len(limits) == 1 else None
    return None


def _fitting(space: DealSpace, figure: Figure, text: str) -> Iterator[StatedLimit]:
    """The issues whose unit and range the figure fits. If its sentence names some, only those."""
    found = []
    for index, issue in enumerate(space.issues):
        if not isinstance(issue, Numeric):
            continue
        units = units_of(issue)
        is_price = figure.is_price and ("$" in units or figure.unit is None or not issue.unit)
        if is_price or (figure.unit in units and figure.kind != "cost"):
            values = {figure.value, figure.value / scale_of(issue)}
            found += [StatedLimit(index, v) for v in values if issue.low <= v <= issue.high]
    tokens = priorities.tokens_of(words_of(text[slice(*figure.span)]), space.derive(issue_names))
    named = [limit for limit in found if f"@{limit.issue}" in tokens]
    yield from named or found
