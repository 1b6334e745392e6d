"""The move that a message makes, given its stance, its terms and the talk so far."""

from typing import NamedTuple

from zopa.talk.english.cues import Sentence
from zopa.talk.reader import NOTHING, Doubt, Reading, TextSpan, unsure
from zopa.talk.rules.dialogue import Dialogue, Leaning, NamedTerms, Values
from zopa.talk.rules.stance import TAKING, Assent, Dissent, Stance


class Utterance(NamedTuple):
    seat: int
    sentences: list[Sentence]
    stance: Stance


def read_terms(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    """For a message that names terms. None if they change nothing, so that the rest decides."""
    table, stance = talk.table, said.stance
    follows_the_no = terms.firm and not terms.limit and terms.span >= (stance.dissent_span or ())
    if stance.dissent == Dissent.WALK and not (stance.asks or follows_the_no):
        return None  # "I can't go above 40, so I'll pass", and not "I'll pass. I can do 40"
    if table.agreed and (terms.values == table.offer or not terms.firm):
        return None
    if terms.values is None:
        return _unreadable(talk, said, terms)
    _take_up_unread(talk, said, terms)
    if stance.assent >= Assent.YES:
        _return_to_last_price(talk, said.seat, terms.values)
    offer = table.offer_to(said.seat)
    if terms.values == offer:
        return _echo(talk, said, terms)
    after_a_yes = stance.assent >= Assent.APPROVE and (stance.assent_span or ()) <= terms.span
    if offer and after_a_yes and (not terms.firm or (terms.limit and not stance.contrasts)):
        return _unreadable(talk, said, terms)  # "Deal. I had hoped for 60"
    means_yes = talk.unread is not None and stance.assent == Assent.ACCEPT and not stance.dissent
    reading = talk.propose(said.seat, terms.values, terms.span)
    talk.quoted |= stance.stalls
    talk.matched = means_yes and not stance.conditional
    if (
        terms.limit and stance.gives_up and not stance.asks
    ):  # "I can't go below 85. Maybe next time."
        talk.may_end(stance.dissent_span)
    return reading


def _unreadable(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    stance = said.stance
    if not terms.firm and (talk.table.proposer is None or talk.given_up or stance.gives_up):
        return None
    talk.propose(said.seat, None, terms.span)
    talk.unread, talk.table.known = (talk.number, terms), terms.known
    return unsure(terms.doubt or Doubt.UNCLEAR, terms.span)


def _take_up_unread(talk: Dialogue, said: Utterance, terms: NamedTerms) -> None:
    """Terms that could not be read are made clear by an answer that spells them out."""
    values, stance = terms.values, said.stance
    if not (talk.unread and values and talk.table.proposer != said.seat):
        return
    number, unread = talk.unread
    assents = stance.assent >= Assent.YES and not (stance.dissent or stance.contrasts)
    grants = unread.known and all(values[i] == value for i, value in unread.known.items())
    if values in unread.choices or (grants and assents and not terms.asked):
        talk.revised[number], talk.table.offer = talk.proposal(values, unread.span), values


def _echo(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    """The speaker names the very terms that it was offered."""
    stance = said.stance
    if stance.dissent >= Dissent.REFUSE and not (stance.relents or terms.conditional):
        return unsure(Doubt.MIXED, terms.span) if terms.firm else None
    if not terms.firm and stance.assent < Assent.CLOSE:
        return None
    takes_part = terms.partial and (stance.assent < Assent.ACCEPT or stance.contrasts)
    if takes_part or stance.stalls or stance.retracts:
        return unsure(Doubt.FAINT, terms.span)
    if terms.conditional or (terms.asked and stance.assent < Assent.APPROVE and not talk.matched):
        reading = talk.propose(said.seat, terms.values, terms.span)
        talk.matched = True  # "I can do 50 if you deliver", which the faintest yes will close
        if stance.assent >= Assent.APPROVE and stance.arranges and not stance.dissent:
            talk.ending = {talk.number: reading._replace(act="accept")}
        return reading
    if terms.committed or stance.assent >= Assent.YES:
        return talk.accept(terms.span)
    return _lean(talk, said, terms.span)


def read_answer(talk: Dialogue, said: Utterance) -> Reading:
    """For a message that names no terms: it says yes, no or nothing to the offer that stands."""
    seat, sentences, stance = said
    is_open = talk.table.proposer is not None and not talk.given_up
    if stance.retracts and stance.dissent < Dissent.NO_DEAL and is_open:
        talk.propose(seat, None, None)
        return unsure(Doubt.TAKEN_BACK, (sentences[0].span[0], sentences[-1].span[1]))
    if talk.table.agreed and (stance.dissent < Dissent.NO_DEAL or stance.relents):
        return NOTHING
    answers = talk.answers_offer(seat)
    idle_no = stance.dissent == Dissent.NO and (not answers or stance.assent >= Assent.APPROVE)
    if stance.dissent and not (idle_no or stance.relents):
        return _dissent(talk, said)
    if stance.farewell and talk.refuser is not None and stance.assent < Assent.APPROVE:
        if not (stance.invites or talk.given_up):
            talk.may_end(stance.farewell)
            talk.given_up = True
        return NOTHING
    takes = stance.assent == Assent.ACCEPT and any(TAKING.intersection(s.words) for s in sentences)
    if talk.given_up and not takes:  # after "no deal", "agreed" only agrees that there is none
        return NOTHING
    if stance.asks or stance.haggles or stance.assent >= Assent.YES:
        talk.ending = {}
    if stance.stalls or (stance.wavers and stance.assent < Assent.ACCEPT):
        talk.leaning = None
        half_yes = answers and stance.assent >= Assent.YES
        return unsure(Doubt.FAINT, stance.assent_span) if half_yes else NOTHING
    return _confirmation(talk, said) or _assent(talk, said)


def _dissent(talk: Dialogue, said: Utterance) -> Reading:
    seat, stance, table = said.seat, said.stance, talk.table
    span = stance.dissent_span
    if stance.assent == Assent.ACCEPT and not talk.given_up:
        talk.leaning, talk.ending, table.agreed = None, {}, False
        return unsure(Doubt.MIXED, span)
    if stance.dissent == Dissent.WALK:
        talk.ending = {}
        return talk.refuse(seat, Reading("walk", span=span))
    if talk.given_up:
        return NOTHING
    reading = talk.refuse(seat, Reading("reject", span=span))
    declines = stance.dissent == Dissent.DECLINE and not stance.invites
    if stance.gives_up or declines:
        talk.may_end(span)
        talk.given_up = stance.gives_up
    return reading if table.proposer not in (None, seat) or stance.gives_up else NOTHING


def _confirmation(talk: Dialogue, said: Utterance) -> Reading | None:
    """A faint acceptance is confirmed by a warm word from the other side."""
    leaning, stance = talk.leaning, said.stance
    if leaning is None or said.seat == leaning.seat or stance.conditional:
        return None
    if not stance.assent or (stance.assent in (Assent.YES, Assent.THANKS) and leaning.may_be_idle):
        return None
    accepted = talk.accept(leaning.reading.span)
    talk.ending = {leaning.number: accepted}
    return NOTHING


def _assent(talk: Dialogue, said: Utterance) -> Reading:
    seat, stance, table = said.seat, said.stance, talk.table
    assent, span = stance.assent, stance.assent_span
    if assent == Assent.ACCEPT and not (stance.conditional or stance.may_be_aside):
        _return_to_last_price(talk, seat)
    if table.offer_to(seat) is None:
        unread = table.proposer not in (None, seat) and assent >= Assent.YES
        return unsure(Doubt.NO_OFFER, span) if unread or assent == Assent.ACCEPT else NOTHING
    if _is_sure(talk, said):
        return talk.accept(span)
    if talk.matched and said.sentences and not stance.denies:
        return _lean(talk, said, span or said.sentences[0].span)
    return _lean(talk, said, span) if assent >= Assent.CLOSE else NOTHING


def _is_sure(talk: Dialogue, said: Utterance) -> bool:
    stance, assent = said.stance, said.stance.assent
    if stance.conditional or (stance.wavers and not stance.relents):
        return False
    if talk.given_up and talk.refuser not in (None, said.seat):
        return False  # the offer may have left with its maker
    if assent == Assent.ACCEPT:
        return talk.matched or not (stance.may_be_aside and talk.is_asked_aside(said.seat))
    if said.seat not in talk.unanswered or stance.objects:
        return False
    if talk.matched or stance.relents:
        return assent >= Assent.CLOSE
    if stance.asks:
        return False
    idle = talk.asker is not None or talk.quoted or stance.says_more
    plain_yes = assent == Assent.YES and not idle
    return plain_yes or (assent == Assent.APPROVE and not talk.is_asked_aside(said.seat))


def _lean(talk: Dialogue, said: Utterance, span: TextSpan | None) -> Reading:
    """Notes a faint acceptance, which a warm answer or the end of the log may confirm."""
    seat, _, stance = said
    doubted = talk.is_asked_aside(seat) or talk.refuser is not None or stance.conditional
    warm = talk.matched or stance.arranges or (stance.assent >= Assent.APPROVE and not stance.asks)
    likely = warm and not (doubted or stance.objects)
    faint = seat not in talk.unanswered or talk.quoted or (stance.says_more and not stance.objects)
    idle = stance.assent == Assent.YES and faint and not talk.matched
    talk.leaning, talk.ending = Leaning(talk.number, seat, talk.acceptance(span), likely, idle), {}
    return unsure(Doubt.FAINT, span)


def _return_to_last_price(talk: Dialogue, seat: int, named: Values | None = None) -> None:
    """One whose own price was not taken may still take the other's last price.

    It does so by naming that price, or by saying "deal" after a refusal.
    """
    values = talk.table.last_of.get(1 - seat, ())
    taken = values == named if named else talk.refuser == 1 - seat
    is_open = talk.table.proposer == seat and not (talk.given_up or talk.table.agreed)
    if taken and talk.answer and is_open and len(values) == 1:
        number, span = talk.answer
        talk.revised[number] = talk.propose(1 - seat, values, span)
