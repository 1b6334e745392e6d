"""The offers made so far, and the terms that a message is found to name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from zopa.talk.reader import Span

Values = tuple[int, ...]
"""For each issue, the index of its value."""


class Doubt(StrEnum):
    """Why a message is read as unsure."""

    SEVERAL = "several offers"
    INCOMPLETE = "incomplete offer"
    IMPOSSIBLE = "terms that the game does not allow"
    RELATIVE = "a change without its result"
    UNCLEAR = "unclear terms"
    MIXED = "both yes and no"
    FAINT = "no clear acceptance"
    LANGUAGE = "not in English"
    CURRENCY = "another currency than the game's"
    TAKEN_BACK = "something is taken back"
    NO_OFFER = "accepts no clear offer"


@dataclass
class OfferBook:
    """`offer` is the latest one, and None while the latest terms could not be read."""

    offer: Values | None = None
    proposer: int | None = None
    last_of: dict[int, Values] = field(default_factory=dict)
    agreed: bool = False
    known: Mapping[int, int] = field(default_factory=dict)  # of terms that could not be read

    def offer_to(self, seat: int) -> Values | None:
        return None if self.proposer == seat else self.offer


class NamedTerms(NamedTuple):
    """What a message puts forward: `values`, or else the `doubt` that kept them from being read."""

    span: Span
    values: Values | None = None
    doubt: Doubt | None = None
    firm: bool = True  # put forward, and not only named in passing
    committed: bool = True  # "I can do 40", and not "40 is a lot"
    limit: bool = False  # "I can't go below 40"
    partial: bool = False  # the speaker may not mean the issues that it leaves out
    conditional: bool = False
    asked: bool = False
    choices: tuple[Values, ...] = ()  # "100 delivered, or 90 if you collect"
    known: Mapping[int, int] = {}  # the values that are clear, by issue, where the rest is not
