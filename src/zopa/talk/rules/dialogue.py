"""Where a talk stands, and how each move changes that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from zopa.game import DealSpace
from zopa.talk.reader import NOTHING, Doubt, Reading, TextSpan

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

    span: TextSpan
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


class Leaning(NamedTuple):
    """A faint acceptance, in the message with this number, which awaits its answer.

    If it is `likely`, it stands even if nobody answers. If it `may_be_idle`, a mere "OK" or
    "thanks" does not confirm it.
    """

    number: int
    seat: int
    reading: Reading
    likely: bool
    may_be_idle: bool


class Dialogue:
    def __init__(self, space: DealSpace) -> None:
        self._space, self.table = space, OfferBook()
        self.number = -1  # of the message in hand
        self.unanswered: set[int] = set()  # who has not spoken since the offer was made
        self.asker: int | None = None  # whose question about something else is open
        self.quoted = False  # "OK" may only note the offer, as after "How much?" or "Think it over"
        self.matched = False  # the offer's maker means it as a yes, perhaps with a condition
        self.unread: tuple[int, NamedTerms] | None = None  # the latest terms, if they were unclear
        self.refuser: int | None = None  # of the offer on the table
        self.answer: tuple[int, TextSpan] | None = None  # the last message to answer the offer
        self.given_up = False
        self.leaning: Leaning | None = None
        self.ending: dict[int, Reading] = {}  # the deal or the walk, if the log ends here
        self.revised: dict[int, Reading] = {}  # offers that a later message made clear

    def is_asked_aside(self, seat: int) -> bool:
        return self.asker not in (None, seat)

    def answers_offer(self, seat: int) -> bool:
        """Whether a bare yes or no from this seat can only be about the offer."""
        return seat in self.unanswered and not self.is_asked_aside(seat)

    def proposal(self, values: Values, span: TextSpan | None) -> Reading:
        return Reading("propose", self._space.number(values), span)

    def acceptance(self, span: TextSpan | None) -> Reading:
        assert self.table.offer is not None
        return Reading("accept", self._space.number(self.table.offer), span)

    def propose(self, seat: int, values: Values | None, span: TextSpan | None) -> Reading:
        """`values` of None are terms that could not be read. They too replace the offer."""
        table = self.table
        table.offer, table.proposer, table.agreed, table.known = values, seat, False, {}
        self.unanswered, self.ending = {0, 1}, {}
        self.quoted = self.is_asked_aside(seat) and self.asker not in table.last_of
        self.asker = self.unread = self.refuser = self.leaning = self.answer = None
        self.matched = self.given_up = False
        if values is None:
            return NOTHING
        table.last_of[seat] = values
        return self.proposal(values, span)

    def accept(self, span: TextSpan | None) -> Reading:
        if not self.table.agreed:
            self.ending = {}
        self.table.agreed, self.given_up = True, False
        self.asker = self.refuser = self.leaning = None
        return self.acceptance(span)

    def refuse(self, seat: int, reading: Reading) -> Reading:
        """For a rejection or a walk."""
        self.table.agreed = self.matched = False
        self.refuser, self.leaning = seat, None
        self.ending = self.ending if self.given_up else {}
        self.given_up |= reading.act == "walk"
        return reading

    def may_end(self, span: TextSpan | None) -> None:
        """This message is a walk, unless the bargaining goes on."""
        self.ending = {self.number: Reading("walk", span=span)}

    def revisions(self) -> dict[int, Reading]:
        leaning = self.leaning
        likely = {leaning.number: leaning.reading} if leaning and leaning.likely else {}
        return self.revised | self.ending | likely
