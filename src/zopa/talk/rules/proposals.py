"""What a message that names terms does: it offers them, or it takes up the other's."""

from zopa.talk.reader import Reading
from zopa.talk.rules.dialogue import Dialogue, Utterance
from zopa.talk.rules.offer_book import Doubt, NamedTerms
from zopa.talk.rules.stance import Assent, Dissent


def read_terms(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    """None if the terms change nothing, so that the rest of the message decides."""
    table = talk.table
    if _only_explains_a_walk(said, terms):
        return None
    if table.agreed and (terms.values == table.offer or not terms.firm):
        return None
    if terms.values is None:
        return _unreadable(talk, said, terms)
    _take_up_unread(talk, said, terms)
    offer = table.offer_to(said.seat)
    if terms.values == offer:
        return _echo(talk, said, terms)
    if offer and _follows_assent_in_passing(said, terms):
        return _unreadable(talk, said, terms._replace(doubt=Doubt.UNCLEAR, choices=(terms.values,)))
    if terms.values == table.offer and talk.revisions.leaning and not said.stance.dissent:
        return None
    return _offer(talk, said, terms)


def _only_explains_a_walk(said: Utterance, terms: NamedTerms) -> bool:
    """As in "I can't go above 40, so I'll pass", and not in "I'll pass. I can do 40"."""
    stance = said.stance
    if stance.dissent < Dissent.WALK or stance.asks:
        return False
    offers = terms.values and terms.firm and not terms.limit
    return not (offers and terms.span >= (stance.dissent_span or ()))


def _follows_assent_in_passing(said: Utterance, terms: NamedTerms) -> bool:
    """As in "Deal. I had hoped for 60"."""
    stance = said.stance
    in_passing = not terms.firm or (terms.limit and not (stance.contrasts or stance.dissent))
    comes_first = stance.assent_span is not None and stance.assent_span <= terms.span
    return in_passing and stance.assent >= Assent.APPROVE and comes_first


def _offer(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading:
    """An offer that does not move, with a goodbye or a refusal, may be the last word."""
    stance = said.stance
    repeated = terms.values == talk.table.last_of.get(said.seat)
    reading = talk.propose(said.seat, terms.values, terms.span)
    talk.quoted |= stance.stalls
    parting = stance.farewell or stance.dissent >= Dissent.NO_DEAL
    refusing = stance.dissent >= Dissent.REFUSE and not stance.invites
    if (repeated or terms.limit) and parting and not stance.asks:
        talk.may_end(stance.farewell or stance.dissent_span)
    elif repeated and terms.limit and refusing:
        talk.may_end(stance.dissent_span)
    return reading


def _unreadable(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    stance = said.stance
    over = talk.given_up or (stance.farewell and stance.dissent)
    if not terms.firm and (talk.table.proposer is None or over):
        return None
    if stance.dissent >= Dissent.NO_DEAL and not (stance.asks or terms.known):
        return None
    talk.propose(said.seat, None, terms.span)
    talk.unread, talk.table.known = (talk.number, terms), terms.known
    talk.may_have_agreed = stance.assent >= Assent.YES
    return talk.doubt(terms.doubt or Doubt.UNCLEAR, terms.span)


def _take_up_unread(talk: Dialogue, said: Utterance, terms: NamedTerms) -> None:
    """Terms that could not be read are made clear by an answer that spells them out."""
    values, stance = terms.values, said.stance
    if not (talk.unread and values and talk.table.proposer != said.seat):
        return
    number, unread = talk.unread
    assents = stance.assent >= Assent.YES and not (stance.dissent or stance.contrasts)
    grants = unread.known and all(values[i] == value for i, value in unread.known.items())
    if values in unread.choices or (grants and assents and not terms.asked):
        talk.revisions.revise(number, talk.reading("propose", values, unread.span))
        talk.table.offer = values


def _echo(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    """The speaker names the very terms that it was offered."""
    stance = said.stance
    if stance.dissent >= Dissent.REFUSE and not (stance.relents or terms.conditional):
        return talk.doubt(Doubt.MIXED, terms.span) if terms.firm else None
    if not terms.firm and stance.assent < Assent.APPROVE:
        return None
    takes_part = terms.partial and (stance.assent < Assent.ACCEPT or stance.contrasts)
    if takes_part or stance.stalls or stance.retracts:
        return talk.doubt(Doubt.FAINT, terms.span)
    if terms.conditional or (terms.asked and stance.assent < Assent.APPROVE and not talk.matched):
        return _match(talk, said, terms)
    if terms.committed or stance.assent >= Assent.YES:
        return talk.accept(terms.span)
    return talk.lean(said, terms.span)


def _match(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading:
    """ "I can do 50 if you deliver" is a counter-offer, which the faintest yes will close."""
    if not talk.bilateral:
        return talk.doubt(Doubt.FAINT, terms.span)
    reading = talk.propose(said.seat, terms.values, terms.span)
    talk.matched = True
    return reading
