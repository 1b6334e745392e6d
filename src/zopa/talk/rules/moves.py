"""The move that a message makes, given its stance, its terms and the talk so far."""

from zopa.talk.english.closing_words import COLLECTING
from zopa.talk.english.cues import spanning, wording
from zopa.talk.english.lexicon import MERE_COURTESY
from zopa.talk.reader import NOTHING, Doubt, Reading, unsure
from zopa.talk.rules import closing
from zopa.talk.rules.dialogue import Dialogue, NamedTerms, Utterance, Values
from zopa.talk.rules.roles import TermRole
from zopa.talk.rules.stance import Assent, Dissent


def read_terms(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    """For a message that names terms. None if they change nothing, so that the rest decides."""
    seat, stance = said.seat, said.stance
    follows_the_no = terms.firm and not terms.limit and terms.span >= (stance.dissent_span or ())
    if stance.dissent == Dissent.WALK and not (stance.asks or follows_the_no):
        return None  # "I can't go above 40, so I'll pass", and not "I'll pass. I can do 40"
    answer = talk.latest.get(1 - seat)
    is_over = talk.agreed or (answer and (answer.stance.retracts or answer.stance.gives_up))
    if (talk.agreed and terms.values == talk.offer) or (is_over and not terms.firm):
        return None
    if terms.values is None:
        return _unreadable(talk, said, terms)
    _look_back(talk, said, terms.values, terms.committed)
    offer = talk.offer_to(seat)
    if terms.values == offer:
        return _echo(talk, said, terms)
    is_taken = answer and answer.stance.assent >= Assent.YES
    if terms.values == talk.offer and (is_taken or not terms.firm):
        return None  # it only recalls its own offer: "OK, I guess", and then "Good, 90 it is"
    after_a_yes = stance.assent >= Assent.APPROVE and (stance.assent_span or ()) <= terms.span
    if offer and after_a_yes and (not terms.firm or (terms.limit and not stance.contrasts)):
        return _unreadable(talk, said, terms)  # "Deal. I had hoped for 60"
    reading = talk.propose(seat, terms.values, terms.span)
    talk.quoted |= stance.stalls or not terms.firm
    return reading


def _unreadable(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    if not terms.firm and (talk.proposer is None or talk.given_up or said.stance.gives_up):
        return None
    talk.propose(said.seat, None, None)
    talk.known = terms.known
    return unsure(terms.doubt or Doubt.UNCLEAR, terms.span)


def _look_back(talk: Dialogue, said: Utterance, values: Values, commits: bool = False) -> None:
    """A yes to `values` may show that the other's last message offered them, if not clearly.

    It named that price, or claimed a part of those goods, or stood by its earlier offer.
    """
    seat, stance, theirs = said.seat, said.stance, talk.latest.get(1 - said.seat)
    is_open = not (talk.agreed or talk.given_up or values == talk.offer_to(seat))
    if not (theirs and is_open) or theirs.stance.stalls:
        return
    number, sentences = theirs.number, theirs.sentences
    assents, price = stance.assent >= Assent.YES, talk.figures(values)
    put = closing.putting(sentences, price, TermRole.LOOSE if assents else TermRole.LIMIT)
    if len(values) > 1 or talk.known:
        grants = bool(talk.known) and talk.known.items() <= {*enumerate(values)}
        offered = grants and assents and not (stance.dissent or stance.contrasts or stance.asks)
    elif talk.proposer == seat and assents and values == talk.last_of.get(1 - seat):
        offered = True
    else:
        is_own = values == talk.last_of.get(seat) and not (assents and talk.proposer == seat)
        is_clear = talk.offer is not None and theirs is talk.since[0]  # and of another price
        offered = bool(put) and (assents or commits) and not (is_own or is_clear)
    if offered and (len(values) == 1 or talk.proposer != seat):
        talk.revised[number] = talk.propose(1 - seat, values, spanning(put or sentences))


def _echo(talk: Dialogue, said: Utterance, terms: NamedTerms) -> Reading | None:
    """The speaker names the very terms that it was offered."""
    stance = said.stance
    gives_in = terms.committed or stance.assent >= Assent.YES
    grumbles = gives_in and stance.arranges and stance.dissent == Dissent.REFUSE
    if stance.refuses and not (terms.conditional or grumbles):
        return unsure(Doubt.MIXED, terms.span) if terms.firm else None
    if not terms.firm and stance.assent < Assent.CLOSE:
        return None
    takes_part = terms.partial and (stance.assent < Assent.ACCEPT or stance.contrasts)
    if takes_part or stance.stalls or stance.retracts:
        return unsure(Doubt.FAINT, terms.span)
    wonders = terms.asked and stance.assent < Assent.APPROVE and not talk.matched
    ifs = (wording([s]) for each in talk.since[:1] for s in each.sentences if "if" in s.kinds)
    had_an_if = not all(map(MERE_COURTESY.search, ifs))
    counters = had_an_if and "can not" in wording(said.sentences)  # "I can't deliver. 50 it is"
    counters |= _has_condition(talk, said, terms.conditional)
    if counters or (wonders and not terms.committed):
        reading = talk.propose(said.seat, terms.values, terms.span)
        talk.matched = True  # "I can do 50 if you deliver", which the faintest yes will close
        return reading
    may_note = talk.quoted and stance.assent <= Assent.YES and stance.length > 4  # "$90. OK. Wow"
    notes_it = may_note and not closing.confirms(said.sentences, talk.figures(terms.values))
    if gives_in and not notes_it:
        return talk.accept(terms.span)
    return unsure(Doubt.FAINT, terms.span)


def _has_condition(talk: Dialogue, said: Utterance, has_an_if: bool) -> bool:
    """ "If you pick it up" asks for nothing of one who has offered to."""
    both = (COLLECTING.search(wording(each.sentences)) for each in (*talk.since[:1], said))
    return has_an_if and (talk.matched or not all(both))


def read_answer(talk: Dialogue, said: Utterance) -> Reading:
    """For a message that names no terms: it says yes, no or nothing to the offer that stands."""
    seat, stance, is_aside = said.seat, said.stance, talk.is_asked_aside(said.seat)
    is_open = talk.proposer is not None and not talk.given_up
    if stance.retracts and stance.dissent < Dissent.NO_DEAL and is_open:
        talk.propose(seat, None, None)
        return unsure(Doubt.TAKEN_BACK, spanning(said.sentences))
    if talk.agreed and (stance.dissent < Dissent.NO_DEAL or stance.relents):
        return NOTHING
    answers = not (is_aside or seat in talk.latest)  # so a bare yes or no is about the offer
    idle_no = stance.dissent == Dissent.NO and (not answers or stance.assent >= Assent.APPROVE)
    if stance.dissent and not (idle_no or stance.relents):
        return _dissent(talk, said)
    if talk.given_up and not stance.takes:  # after "no deal", "agreed" agrees that there is none
        return NOTHING
    if stance.stalls or (stance.wavers and stance.assent < Assent.ACCEPT):
        half_yes = answers and stance.assent >= Assent.YES
        return unsure(Doubt.FAINT, stance.assent_span) if half_yes else NOTHING
    assent, span, last = stance.assent, stance.assent_span, talk.last_of.get(1 - seat)
    is_firm = assent == Assent.ACCEPT and (stance.takes or not is_aside)
    if stance.takes and last and talk.refuser == 1 - seat and not stance.conditional:
        _look_back(talk, said, last)
    if talk.offer_to(seat) is None:
        unread = talk.proposer not in (None, seat) and assent >= Assent.YES
        return unsure(Doubt.NO_OFFER, span) if unread or assent == Assent.ACCEPT else NOTHING
    is_plain = assent == Assent.YES and not (talk.quoted or stance.says_more)
    is_yes = (is_plain or assent == Assent.APPROVE) and not stance.asks
    is_yes |= (talk.matched or stance.relents) and assent >= Assent.CLOSE
    left = talk.given_up and talk.refuser != seat  # the offer may have left with its maker
    is_doubted = left or (stance.wavers and not stance.relents)
    is_doubted |= _has_condition(talk, said, stance.conditional)
    if (is_firm or (is_yes and answers and not stance.objects)) and not is_doubted:
        return talk.accept(span)
    return unsure(Doubt.FAINT, span) if assent >= Assent.CLOSE else NOTHING


def _dissent(talk: Dialogue, said: Utterance) -> Reading:
    seat, stance = said.seat, said.stance
    if stance.assent == Assent.ACCEPT and not talk.given_up:
        talk.agreed = False
        return unsure(Doubt.MIXED, stance.dissent_span)
    talk.refuse(seat)
    if stance.dissent == Dissent.WALK:
        return Reading("walk", span=stance.dissent_span)
    has_offer = talk.proposer not in (None, seat)
    return Reading("reject", span=stance.dissent_span) if has_offer or stance.gives_up else NOTHING
