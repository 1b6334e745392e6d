"""Where a talk stands, and how each move changes that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from zopa.game import DealSpace
from zopa.talk.english.cues import Sentence
from zopa.talk.english.vocabulary import figures_of
from zopa.talk.reader import NOTHING, Doubt, Reading, TextSpan
from zopa.talk.rules.stance import Stance

Values = tuple[int, ...]
"""For each issue, the index of its value."""


class NamedTerms(NamedTuple):
    """What a message puts forward: `values`, or else the `doubt` that kept them from being read."""

    span: TextSpan
    values: Values | None = None
    doubt: Doubt | None = None
    firm: bool = True  # put forward, and not only named in passing
    committed: bool = True  # "I can do 40", and not "40 is a lot"
    limit: bool = False  # "I can't go below 40"
    partial: bool = False  # the speaker may not mean the issues that it leaves out
    conditional: bool = False
    asked: bool = False
    known: Mapping[int, int] = {}  # the values that are clear, by issue, where the rest is not


class Utterance(NamedTuple):
    number: int
    seat: int
    sentences: list[Sentence]
    stance: Stance
    asks_aside: bool = False


@dataclass
class Dialogue:
    """`offer` is the latest one, and None while the latest terms could not be read."""

    space: DealSpace
    offer: Values | None = None
    proposer: int | None = None
    last_of: dict[int, Values] = field(default_factory=dict)
    known: Mapping[int, int] = field(default_factory=dict)  # of terms that could not be read
    since: list[Utterance] = field(default_factory=list)  # the offer's message, and the later ones
    latest: dict[int, Utterance] = field(default_factory=dict)  # of those, by seat
    agreed: bool = False
    given_up: bool = False
    refuser: int | None = None  # of the offer
    quoted: bool = False  # "OK" may only note the offer, as after "How much?" or "Think it over"
    matched: bool = False  # the offer's maker means it as a yes, perhaps with a condition
    revised: dict[int, Reading] = field(default_factory=dict)  # offers that were made clear later

    def offer_to(self, seat: int) -> Values | None:
        return None if self.proposer == seat else self.offer

    def figures(self, values: Values | None) -> set[Decimal]:
        return figures_of(self.space, self.space.number(values)) if values else set()

    def is_asked_aside(self, seat: int) -> bool:
        return 1 - seat in self.latest and self.latest[1 - seat].asks_aside

    def note(self, said: Utterance) -> None:
        parts = bool(self.since and (said.stance.gives_up or said.stance.farewell))
        self.given_up |= parts and self.refuser is not None
        self.latest[said.seat] = said
        self.since.append(said)

    def propose(self, seat: int, values: Values | None, span: TextSpan | None) -> Reading:
        """`values` of None are terms that could not be read. They too replace the offer."""
        asker = 1 - seat not in self.last_of and self.is_asked_aside(seat)
        self.offer, self.proposer, self.known, self.since = values, seat, {}, []
        self.latest, self.refuser, self.quoted = {}, None, asker
        self.agreed = self.given_up = self.matched = False
        if values is None:
            return NOTHING
        self.last_of[seat] = values
        return Reading("propose", self.space.number(values), span)

    def accept(self, span: TextSpan | None) -> Reading:
        assert self.offer is not None
        self.agreed, self.given_up, self.refuser = True, False, None
        return Reading("accept", self.space.number(self.offer), span)

    def refuse(self, seat: int) -> None:
        self.agreed, self.matched, self.refuser = False, False, seat
