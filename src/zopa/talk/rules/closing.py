"""Whether a message is closing talk, which leaves a deal standing, or parting talk after a walk."""

import re
from collections.abc import Container
from decimal import Decimal
from enum import IntEnum

from zopa.talk.english import closing_words as english
from zopa.talk.english.cues import Sentence, wording
from zopa.talk.english.money import MONEY
from zopa.talk.english.numbers import amount
from zopa.talk.reader import TextSpan
from zopa.talk.rules.roles import TermRole, roles
from zopa.talk.rules.stance import ASSENTS, Assent, stance_of

Price = Container[Decimal]

_COMMITTING = frozenset({"offer", "suggest", "accept", "accept_verb", "can_do"})
_JOINT = re.compile(r"(?:^| )(?:(?:,|-|:|and|(?<!am )so|just|well|then|also|ok|great|thank you) )+")
_QUALIFIER = re.compile("in (?!cash|total|hand|your|th)|next|the day|when ")  # "$900 in vouchers"
_REPORTED = r" (?!us |can |would |to say yes to)\S+ (says?|said|told|nearly|almost) "
_UNMEANT = re.compile(rf"{_REPORTED}|between |not .{{,40}} that i |accept that [$\d]|^for \W*\S+$")
_GIVING_IN = frozenset({"fine", "whatever", "yes"})
_BRIEF = 3  # words in a sentence that needs no sign of closing talk


class Trust(IntEnum):
    """How far a deal is confirmed around a sentence. The further, the more it may say."""

    NONE = 0  # only closing talk, sentence by sentence
    HAGGLED = 1  # a firm yes ends some haggling: also remarks that tell no news
    FIRM = 2  # its own message confirms the deal, or is warmly answered: anything but a no
    ANSWERED = 3  # a later message confirms the deal: anything but bad news
    COMMITTED = 4  # the yes commits to the price after haggling: anything but a call-off
    RENEWED = 5  # its speaker goes on to take the deal again: all but charges and open ends


def confirms(sentences: list[Sentence], price: Price = (), haggled: bool = False) -> bool:
    """As with "I'll take it", "I'll pay the $900" and "Send the contract", but not just "Deal".

    To praise a price is not to pay it, and before any haggling "OK, $900" may only note it.
    """
    for sentence in sentences:
        words, stance = sentence.words, stance_of([sentence])
        verbs = (cue for cue in sentence.cues if cue.kind in _COMMITTING and not cue.denied)
        commits = any(words[cue.start] in ("i", "we", "let") for cue in verbs)
        says_ok = haggled and not _GIVING_IN.isdisjoint(words[:3])
        commits |= says_ok or stance.assent == Assent.ACCEPT
        commits |= bool(english.PLANS.search(" ".join(words))) and not stance.denies
        priced = commits and _ends_of_prices(sentence, price)
        if priced or (stance.takes and len(words) > 2) or english.hands_over(words):
            return True
    return False


def opens_warmly(sentences: list[Sentence]) -> bool:
    """As with "Great!". Bad news, and the answer to it, rather open with "OK" or "That's fine"."""
    assent = stance_of(sentences[:1]).assent
    praises = assent == Assent.APPROVE or (assent == Assent.YES and "praise" in sentences[0].kinds)
    is_mild = wording(sentences[:1]).endswith(("ok", "fine", "fair"))
    return assent == Assent.ACCEPT or (praises and not is_mild)


def putting(sentences: list[Sentence], price: Price, least: int = TermRole.LOOSE) -> list[Sentence]:
    """Those that name the price, and do not only cite or refuse it."""
    own = (sentence for sentence in sentences if "report" not in sentence.kinds)
    figures = ((s, s.cues[n]) for s in own for n, role in roles(s, MONEY) if role >= least)
    return [sentence for sentence, cue in figures if amount(sentence.words[cue.start]) in price]


def asks_aside(sentences: list[Sentence], terms: TextSpan | None) -> bool:
    """Whether a message ends on a question about something other than the deal or its `terms`."""
    last = [sentence for sentence in sentences[-1:] if sentence.span[1] > (terms or (0, 0))[1]]
    parts = any(s.asks and s.kinds & {"walk", "no_deal"} for s in sentences)  # "Shall we stop?"
    return parts or (stance_of(last).asks and not english.BARGAINING.search(wording(last)))


def may_yield(plea: list[Sentence], reply: list[Sentence]) -> bool:
    """Unless it says no or names a figure, the reply to "Can you do better?" may be a new price."""
    asked, said = stance_of(plea), stance_of(reply)
    is_firm = said.dissent or said.denies or any("figure" in s.kinds for s in reply)
    pleads = asked.haggles or asked.refuses or any(s.asks and "change" in s.kinds for s in plea)
    return pleads and not asked.gives_up and not is_firm


def plain(words: list[str], names: Container[str]) -> str:
    """The words, less harmless idioms. Each of the game's `names` becomes "it"."""
    return english.IDIOMS.sub("ok", " ".join("it" if word in names else word for word in words))


def since_the_last_yes(sentences: list[Sentence], is_the_yes: bool) -> list[Sentence]:
    stances = enumerate(stance_of([sentence]) for sentence in sentences)
    yeses = (at for at, s in stances if s.takes or (is_the_yes and s.assent == Assent.ACCEPT))
    return sentences[max(yeses, default=0) :]


def after_the_yes(sentence: Sentence, price: Price) -> list[str] | None:
    """Only these words count, so "It's steep, but I accept" is a yes. None if it is not meant."""
    words, prices = sentence.words, _ends_of_prices(sentence, price)
    end = max(prices + [cue.end for cue in sentence.cues if cue.kind in ASSENTS], default=0)
    is_unmeant = _UNMEANT.search(" ".join(words[:end]))
    is_qualified = end in prices and _QUALIFIER.match(" ".join(words[end:]))
    hedges = {"maybe", "perhaps", "might", "noted"} & {*words[max(0, end - 4) :]}
    if is_unmeant or hedges or is_qualified or english.PENDING.search(" ".join(words)):
        return None
    return None if "but" in words[end:] and sentence.asks and not prices else ["ok", *words[end:]]


def is_closing(sentence: Sentence, words: str, trust: Trust, is_answered: bool) -> bool:
    """`words` are its `plain` ones. To be answered meets a condition such as "if you come now"."""
    if trust == Trust.RENEWED:
        return not (english.CHARGES.search(words) or english.PENDING.search(words))
    words = english.WARNING.sub("", words) if trust else words
    words = english.OWN_CONDITION.sub("ok", words) if is_answered else words
    stance = stance_of([sentence])
    haggles = stance.asks and (stance.haggles or "price" in sentence.words)
    doubts = [english.CHARGES, english.PENDING, english.CALLED_OFF]
    doubts += [english.TURNS] if trust < Trust.FIRM else []
    doubts += [english.DENIAL] if trust != Trust.ANSWERED else []
    doubts += [english.BAD_NEWS] if trust != Trust.COMMITTED else []
    if haggles or stance.stalls or stance.retracts or any(each.search(words) for each in doubts):
        return False
    is_remark = not trust and len(words.split()) > _BRIEF and "ok" not in words.split()
    is_open = stance.asks and trust < Trust.FIRM and not is_answered
    if (is_remark or is_open) and not sounds_closing([sentence]):
        return False
    clauses = _JOINT.split(english.YET_TO_BE.sub("will", words))
    return trust >= Trust.FIRM or not any(map(english.NEWS.search, clauses))


def sounds_closing(sentences: list[Sentence]) -> bool:
    stance, words = stance_of(sentences), wording(sentences)
    is_cheer = stance.length < 2 and not stance.asks  # "Yay!", or a smiley
    is_sign = stance.assent or stance.farewell or stance.arranges or is_cheer
    return bool(is_sign or english.CLOSING.search(words))


def sounds_parting(sentences: list[Sentence]) -> bool:
    stance, words = stance_of(sentences), wording(sentences)
    return bool(stance.assent or stance.dissent or stance.farewell or english.PARTING.search(words))


def goes_on(sentence: Sentence, words: str) -> bool:
    """Whether it keeps the bargaining alive, after a no. `words` are its `plain` ones."""
    stance = stance_of([sentence])
    put = {role for _, role in roles(sentence, MONEY)}
    is_put = stance.contrasts or "would" in words
    offers = TermRole.OFFER in put or (TermRole.LOOSE in put and is_put)
    offers |= {"if", "figure"} <= sentence.kinds
    offers &= not (stance.dissent and sentence.kinds.isdisjoint(("offer", "limit")))  # "pass at 90"
    accepts = stance.assent == Assent.ACCEPT and not re.match("agreed|done$|i agree( ,|$)", words)
    lingers = stance.arranges or english.LATER.search(words)
    is_open = sentence.asks or stance.stalls or accepts or offers or english.ASIDE.search(words)
    return bool(is_open or (lingers and not (stance.dissent or stance.farewell)))


def _ends_of_prices(sentence: Sentence, price: Price) -> list[int]:
    figures = (cue for cue in sentence.cues if cue.kind == "figure")
    return [cue.end for cue in figures if amount(sentence.words[cue.start]) in price]
