"""A yes or a no that is too faint to end a live talk, but that the rest of a log bears out."""

from zopa.talk.english.closing_words import ASKS_FOR_MORE, AT_THAT_PRICE
from zopa.talk.english.cues import spanning, wording
from zopa.talk.reader import NOTHING, Reading, TextSpan
from zopa.talk.rules import closing
from zopa.talk.rules.dialogue import Dialogue
from zopa.talk.rules.stance import Assent, Dissent, stance_of


def ending(talk: Dialogue, readings: list[Reading]) -> dict[int, Reading]:
    """New readings, by message. They have yet to pass the check on every outcome."""
    if talk.offer and not (talk.agreed or talk.given_up) and (yes := _faint_yes(talk)):
        return dict.fromkeys(range(yes[0], len(readings)), NOTHING) | {yes[0]: talk.accept(yes[1])}
    refused, walks = False, dict[int, Reading]()
    for number, _, _, stance, _ in [] if talk.agreed else talk.since:
        act, _, span, _ = readings[number]
        parts = refused and stance.farewell and not walks
        leaves = stance.dissent >= Dissent.DECLINE or stance.gives_up or parts
        counters = act == "propose" and (span or ()) >= (stance.dissent_span or ())  # "No. 80"
        if leaves and not (stance.invites or counters):
            walks[number] = Reading("walk", span=stance.dissent_span or stance.farewell)
        refused |= act == "reject"
    return walks


def _faint_yes(talk: Dialogue) -> tuple[int, TextSpan] | None:
    """The message and the words that took the last offer, if two signs show that it was taken."""
    (number, _, sentences, stance, _), *answers = talk.since
    if talk.matched and not answers:  # "Fair enough, if it's clean. Send the contract"
        is_settled = stance.assent >= Assent.APPROVE and stance.arranges and not stance.refuses
        is_settled &= not ASKS_FOR_MORE.search(wording(sentences))
        return (number, spanning(sentences)) if is_settled else None
    price, haggled = talk.figures(talk.offer), len(talk.last_of) > 1
    signs, first, is_idle, waits = set[str](), None, talk.quoted, False
    for number, seat, sentences, stance, asks_aside in talk.since:
        if seat == talk.proposer:
            is_warm = closing.opens_warmly(sentences) or closing.confirms(sentences, price, True)
            signs |= {"a warm answer"} if first and is_warm else set()
            if waits and (stance.arranges or (stance.assent and not stance.denies)):
                signs, waits = signs | {"its condition granted"}, False
            is_idle = asks_aside or (is_idle and len(answers) < 2)
            continue
        priced = [sentence for sentence in closing.putting(sentences, price) if not sentence.asks]
        if priced:  # any grumbling before the price is past, and the check weighs what follows it
            stance = stance_of(sentences[sentences.index(priced[0]) :])
        doubts = (stance.objects and not stance.conditional) or stance.wavers or asks_aside
        if stance.refuses or stance.stalls or (doubts and not (priced or stance.arranges)):
            signs, first = set(), None
            continue
        shown = {
            "a yes": stance.assent >= Assent.YES and not is_idle,
            "approval": stance.assent >= Assent.APPROVE and not is_idle and talk.refuser is None,
            "the price said back": priced or AT_THAT_PRICE.search(wording(sentences)),
            "a commitment to it": priced and closing.confirms(sentences, price, haggled),
            "the handover": stance.arranges and (stance.assent or not sentences[-1].asks),
            "thanks with it": haggled and stance.arranges and stance.assent == Assent.THANKS,
            "a condition met": talk.matched and stance.assent and not stance.denies,
        }
        signs.update(sign for sign in shown if shown[sign])
        first = first or ((number, spanning(priced or sentences)) if signs else None)
        waits |= stance.conditional and not talk.matched
    is_polite = signs <= {"a warm answer", "the price said back"} and not talk.matched
    return first if len(signs) + talk.matched > 1 and not (waits or is_polite) else None
