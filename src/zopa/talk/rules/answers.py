"""What a message that names no terms does: it says yes, no or nothing to the offer that stands."""

from zopa.talk.english.words import word_set
from zopa.talk.reader import NOTHING, Reading
from zopa.talk.rules.dialogue import Dialogue, Utterance
from zopa.talk.rules.offer_book import Doubt
from zopa.talk.rules.stance import Assent, Dissent

_BRIEF = 8  # words in a message that can be about nothing but the offer
_TAKING = word_set("deal take accept yours")


def read_answer(talk: Dialogue, said: Utterance) -> Reading:
    if said.stance.retracts and said.stance.dissent < Dissent.NO_DEAL and not talk.given_up:
        return _retraction(talk, said)
    if talk.table.agreed:
        return _after_deal(talk, said)
    stance, answers = said.stance, talk.answers_offer(said.seat)
    idle_no = stance.dissent == Dissent.NO and (not answers or stance.assent >= Assent.APPROVE)
    if stance.dissent and not (idle_no or stance.relents):
        return _dissent(talk, said)
    if stance.farewell and _takes_leave(talk, said):
        talk.may_end(stance.farewell)
        talk.given_up = True
        return NOTHING
    if talk.given_up and not _takes_it_after_all(said):
        return NOTHING
    if stance.asks or stance.haggles or stance.assent >= Assent.YES:
        talk.revisions.ending = None
    if stance.stalls or (stance.wavers and stance.assent < Assent.ACCEPT):
        talk.revisions.leaning = None
        half_yes = answers and stance.assent >= Assent.YES
        return talk.doubt(Doubt.FAINT, stance.assent_span) if half_yes else NOTHING
    return _confirmation(talk, said) or _assent(talk, said)


def _retraction(talk: Dialogue, said: Utterance) -> Reading:
    """It may be of the offer, of its acceptance, or of something else."""
    if talk.table.proposer is None:
        return NOTHING
    talk.propose(said.seat, None, None)
    return talk.doubt(Doubt.TAKEN_BACK, (said.sentences[0].span[0], said.sentences[-1].span[1]))


def _after_deal(talk: Dialogue, said: Utterance) -> Reading:
    """Most of what follows a deal is about where to meet, and a no to that undoes nothing."""
    stance = said.stance
    if stance.dissent >= Dissent.NO_DEAL and not stance.relents:
        return _dissent(talk, said)
    aside = talk.is_asked_aside(said.seat) or stance.assent >= Assent.YES
    refuses = stance.dissent == Dissent.REFUSE and stance.length <= 2 * _BRIEF and not aside
    if (
        refuses
        or (stance.regrets and not aside)
        or stance.stalls
        or (stance.haggles and stance.asks)
    ):
        talk.table.agreed = False
        return talk.doubt(Doubt.MIXED, stance.dissent_span)
    if stance.assent == Assent.ACCEPT and said.seat != talk.table.proposer:
        return talk.accept(stance.assent_span)
    return NOTHING


def _dissent(talk: Dialogue, said: Utterance) -> Reading:
    seat, stance, table = said.seat, said.stance, talk.table
    span, dissent = stance.dissent_span, stance.dissent
    if stance.assent == Assent.ACCEPT and not talk.given_up:
        talk.revisions.leaning, table.agreed = None, False
        return talk.doubt(Doubt.MIXED, span)
    if dissent == Dissent.WALK:
        return talk.refuse(seat, Reading("walk", span=span))
    if talk.refusal and talk.refusal.reading.act == "walk":
        return NOTHING
    offered = table.proposer not in (None, seat) or any(other != seat for other in table.last_of)
    final = dissent == Dissent.NO_DEAL or stance.farewell is not None or talk.given_up
    plain = dissent == Dissent.REFUSE or (stance.length <= _BRIEF // 2 and not talk.matched)
    flat = plain and stance.assent < Assent.YES and not stance.invites
    ends = final or (flat and (offered or talk.refusal is not None))
    reading = talk.refuse(seat, Reading("reject", span=span))
    if ends:
        talk.may_end(span)
        talk.given_up = final
    return reading if offered or final else NOTHING


def _takes_leave(talk: Dialogue, said: Utterance) -> bool:
    """Whether a goodbye ends the talk without a deal."""
    stance = said.stance
    enough = Assent.CLOSE if talk.answers_offer(said.seat) else Assent.APPROVE
    pending = talk.may_have_agreed or talk.matched or stance.asks or stance.stalls
    return talk.table.proposer is not None and stance.assent < enough and not pending


def _takes_it_after_all(said: Utterance) -> bool:
    """After "no deal", "agreed" and "that works" only agree that there is none."""
    taking = any(not _TAKING.isdisjoint(sentence.words) for sentence in said.sentences)
    return said.stance.assent == Assent.ACCEPT and taking


def _confirmation(talk: Dialogue, said: Utterance) -> Reading | None:
    """A faint acceptance is borne out by a warm word from either side."""
    revisions, stance = talk.revisions, said.stance
    leaning = revisions.leaning
    if leaning is None:
        return None
    if said.seat == leaning.seat and stance.asks and not (stance.assent or talk.matched):
        revisions.leaning = None
    faint = stance.assent in (Assent.YES, Assent.THANKS)
    if not stance.assent or stance.conditional or (faint and (stance.asks or revisions.needs_more)):
        return None
    if said.seat != leaning.seat:
        revisions.bear_out(talk.accept(leaning.reading.span), leaning.number)
        return NOTHING
    again = stance.assent >= Assent.CLOSE and not stance.asks
    return talk.accept(stance.assent_span) if again else None


def _assent(talk: Dialogue, said: Utterance) -> Reading:
    seat, stance, table = said.seat, said.stance, talk.table
    assent, span = stance.assent, stance.assent_span
    if assent == Assent.ACCEPT and not (stance.conditional or stance.may_be_aside):
        _turn_to_earlier_offer(talk, said)
    if table.offer_to(seat) is None:
        unread = table.proposer not in (None, seat) and assent >= Assent.YES
        return talk.doubt(Doubt.NO_OFFER, span) if unread or assent == Assent.ACCEPT else NOTHING
    if _is_sure(talk, said):
        return talk.accept(span)
    if talk.matched and said.sentences and not stance.denies:
        return talk.lean(said, span or said.sentences[0].span)
    refused = talk.refusal is not None and talk.refusal.seat == seat
    idle = refused or (assent == Assent.YES and talk.is_asked_aside(seat))
    enough = Assent.APPROVE if idle else Assent.CLOSE
    return talk.lean(said, span) if assent >= enough else NOTHING


def _is_sure(talk: Dialogue, said: Utterance) -> bool:
    stance, assent = said.stance, said.stance.assent
    if stance.conditional or (stance.wavers and not stance.relents):
        return False
    if talk.given_up and talk.refusal and talk.refusal.seat != said.seat:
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
    plain_yes = assent == Assent.YES and not idle and stance.length <= _BRIEF
    return plain_yes or (assent == Assent.APPROVE and not talk.is_asked_aside(said.seat))


def _turn_to_earlier_offer(talk: Dialogue, said: Utterance) -> None:
    """ "Deal", when one's own price was just refused, takes the refuser's last price. Among many
    parties, "I accept Avery's offer" takes Avery's."""
    seat, table, refusal = said.seat, talk.table, talk.refusal
    cues = (cue for sentence in said.sentences for cue in sentence.cues)
    named = {cue.places[0][0] for cue in cues if cue.kind == "party"} - {seat}
    if len(named) == 1 and (other := named.pop()) in table.last_of:
        table.offer, table.proposer = table.last_of[other], other
    elif refusal and table.proposer == seat != refusal.seat and not talk.given_up:
        values = table.last_of.get(refusal.seat)
        if values and len(values) == 1 and refusal.number == talk.number - 1:
            again = talk.propose(refusal.seat, values, refusal.reading.span)
            talk.revisions.revise(refusal.number, again)
