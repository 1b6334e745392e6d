"""The offers made so far, and the terms that a message is found to name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from zopa.talk.reader import Doubt, Span

Values = tuple[int, ...]
"""For each issue, the index of its value."""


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
