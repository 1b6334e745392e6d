"""Where a talk stands, and how each move changes that."""

from typing import NamedTuple

from zopa.talk.english.cues import Sentence
from zopa.talk.reader import NOTHING, Act, Reading, Setting, Span, unsure
from zopa.talk.rules.offer_book import Doubt, NamedTerms, OfferBook, Values
from zopa.talk.rules.revisions import Held, Revisions
from zopa.talk.rules.stance import Assent, Stance


class Utterance(NamedTuple):
    seat: int
    sentences: list[Sentence]
    stance: Stance


class Dialogue:
    def __init__(self, setting: Setting) -> None:
        self._space, self._seats = setting.space, range(len(setting.names))
        self.bilateral = len(setting.names) == 2
        self.table, self.revisions = OfferBook(), Revisions()
        self.number = -1  # of the message in hand
        self.unanswered: set[int] = set()  # who has not spoken since the offer was made
        self.asker: int | None = None  # whose question about something else is open
        self.quoted = False  # "OK" may only note the offer, as after "How much?" or "Think it over"
        self.matched = False  # both have named the offer's terms, the last with a condition
        self.unread: tuple[int, NamedTerms] | None = None  # the latest terms, if they were unclear
        self.refusal: Held | None = None  # of the offer on the table
        self.given_up = False
        self.may_have_agreed = False  # there has been a yes that could not be placed

    def is_asked_aside(self, seat: int) -> bool:
        return self.asker not in (None, seat)

    def answers_offer(self, seat: int) -> bool:
        """Whether a bare yes or no from this seat can only be about the offer."""
        return seat in self.unanswered and not self.is_asked_aside(seat)

    def reading(self, act: Act, values: Values, span: Span | None) -> Reading:
        return Reading(act, self._space.number(values), span)

    def propose(self, seat: int, values: Values | None, span: Span | None) -> Reading:
        """`values` of None are terms that could not be read. They too replace the offer."""
        table = self.table
        table.offer, table.proposer, table.agreed, table.known = values, seat, False, {}
        self.unanswered = set(self._seats)
        self.quoted = self.is_asked_aside(seat) and self.asker not in table.last_of
        self.asker = self.unread = self.refusal = None
        self.matched = self.given_up = self.may_have_agreed = False
        self.revisions.reopen()
        if values is None:
            return NOTHING
        table.last_of[seat] = values
        return self.reading("propose", values, span)

    def accept(self, span: Span | None) -> Reading:
        assert self.table.offer is not None
        self.table.agreed, self.given_up = self.bilateral, False
        self.asker = self.refusal = self.revisions.leaning = self.revisions.ending = None
        return self.reading("accept", self.table.offer, span)

    def refuse(self, seat: int, reading: Reading) -> Reading:
        """For a rejection or a walk."""
        self.table.agreed = self.matched = self.may_have_agreed = False
        self.given_up |= reading.act == "walk"
        self.refusal = Held(self.number, seat, reading)
        self.revisions.reopen()
        return reading

    def lean(self, said: Utterance, span: Span | None) -> Reading:
        """A faint acceptance. A warm answer bears it out, and so may the end of the log."""
        if self.bilateral and self.table.offer:
            held = Held(self.number, said.seat, self.reading("accept", self.table.offer, span))
            self.revisions.lean(held, self._is_likely(said), self._may_be_idle(said))
        return self.doubt(Doubt.FAINT, span)

    def doubt(self, reason: Doubt, span: Span | None) -> Reading:
        self.revisions.ending = None
        self.may_have_agreed |= reason in (Doubt.NO_OFFER, Doubt.FAINT, Doubt.MIXED)
        return unsure(reason.value, span)

    def may_end(self, span: Span | None) -> None:
        """This message is a walk if nothing follows it."""
        self.revisions.end(self.number, span)

    def _is_likely(self, said: Utterance) -> bool:
        stance = said.stance
        vague = stance.may_be_aside or (stance.assent == Assent.APPROVE and not self.matched)
        aside = vague and self.is_asked_aside(said.seat)
        if aside or self.refusal or stance.conditional or stance.objects:
            return False
        warm = self.matched or stance.assent >= Assent.APPROVE
        return stance.assent == Assent.CLOSE or (warm and not stance.asks)

    def _may_be_idle(self, said: Utterance) -> bool:
        """As in "Oh great! Is laundry included?", in answer to the asking price."""
        haggled = len(self.table.last_of) > 1 or self.matched
        stance, late = said.stance, said.seat not in self.unanswered
        faint = late or self.quoted or (stance.says_more and not self.matched)
        reserved = stance.objects and not (stance.conditional or stance.arranges or self.matched)
        return (stance.assent == Assent.YES and faint) or reserved or (stance.asks and not haggled)
