"""What a sentence does with each figure or option in it: offers it, refuses it, or cites it."""

import re
from enum import IntEnum
from itertools import dropwhile, pairwise, product

from zopa.talk.english.cues import JOINTS, Cue, Sentence
from zopa.talk.english.lexicon import PhraseKind
from zopa.talk.english.words import word_set


class TermRole(IntEnum):
    """From `LOOSE` up, the higher role is the likelier to be the speaker's offer."""

    FACT = 0  # "It cost me 40"
    REFUSED = 1  # "40 is too low"
    QUOTED = 2  # "your offer of 40"
    CHANGE = 3  # "40 off"
    LOOSE = 4  # nothing that is known is said of it
    LIMIT = 5  # "I can't go below 40", "I was hoping for 40"
    OFFER = 6


TERMS: frozenset[PhraseKind] = frozenset({"figure", "option", "part"})
_GOVERNORS: dict[PhraseKind, TermRole] = {
    **dict.fromkeys(
        ("offer", "suggest", "can_do", "accept", "accept_verb", "approve", "deal"), TermRole.OFFER
    ),
    **dict.fromkeys(("wish", "limit"), TermRole.LIMIT),
    **dict.fromkeys(("refuse", "decline", "no_deal"), TermRole.REFUSED),
    **dict.fromkeys(("quote", "report"), TermRole.QUOTED),
    "fact": TermRole.FACT,
}
_BEFORE_A_CHANGE = word_set("by extra additional another knock off add plus discount")
_APART = word_set("below under above over minus")
_AFTER_A_CHANGE = word_set("off less more extra cheaper lower higher apart discount difference")
_AFTER_A_FACT = word_set("new deposit fee value worth profit retail online saving savings")
_REFUSING_VERBS = word_set("reject decline refuse afford down deal")
_CHARGES = frozenset({"deposit", "fee"})  # "a 50 cleaning fee"
_AUXILIARIES = word_set("can will would am is does")
_COMMITS = frozenset(product(("i", "we"), _AUXILIARIES))  # "I would paint it for $40"
_YIELDING = frozenset({"accept", "accept_verb", "can_do", "deal", "approve"})
_OKS = frozenset({"yes", "praise"})
_ONWARD = frozenset({",", ":", "-"})
_PAST = re.compile(r"(you have (already|\w+e[dn])|thank you for|appreciate you|which is)[^,]*$")
_REACH = 12  # cues after a term in which its verdict is looked for
_SHORT = 5  # words in a sentence that can be nothing but an offer: "OK, $40 then"


def roles(sentence: Sentence, units: frozenset[str]) -> list[tuple[int, TermRole]]:
    """The role of each figure and option, by its number among the cues.

    A term is governed by the last verb before it, which holds through a list of terms. A term
    that has none takes the verdict after it.
    """
    found = []
    governor: TermRole | None = None
    listing = False
    for number, cue in enumerate(sentence.cues):
        kind = cue.kind
        if kind in TERMS:
            role = _by_neighbours(sentence, number, units)
            found.append((number, _by_clause(sentence, number, governor) if role is None else role))
            listing = True
        elif kind in JOINTS:
            word = sentence.words[cue.start]
            lists = listing and word in _ONWARD and governor != TermRole.FACT
            if not (word == ":" or kind == "or" or lists):
                governor = None
        elif kind in _GOVERNORS:
            governor, listing = _governed(sentence, cue, governor, listing), False
        elif kind == "subject" and listing:
            governor, listing = None, False
    return found


def _governed(
    sentence: Sentence, cue: Cue, earlier: TermRole | None, listing: bool
) -> TermRole | None:
    role, before = _GOVERNORS[cue.kind], sentence.word(cue.start - 1)
    if role == TermRole.REFUSED and sentence.words[cue.end - 1] not in _REFUSING_VERBS:
        return None  # a verdict on what came before, as in "too low, 50"
    if cue.denied and role >= TermRole.LIMIT:
        return TermRole.REFUSED
    bare_verb = cue.kind == "offer" and sentence.words[cue.start + 1 : cue.end] in ([], ["at"])
    if bare_verb and not listing and earlier in (TermRole.LIMIT, TermRole.QUOTED, TermRole.REFUSED):
        return role if before in ("can", "and") else earlier  # "hoping to pay 40"
    return role


def _by_neighbours(sentence: Sentence, number: int, units: frozenset[str]) -> TermRole | None:
    cue = sentence.cues[number]
    start = cue.start - (sentence.word(cue.start - 1) in units)
    end = cue.end + (sentence.word(cue.end) in units)
    prior, after = sentence.word(start - 1), sentence.word(end)
    before = sentence.cues[number - 1] if number else None
    touching = before.kind if before and before.end >= start else None
    if touching == "instead" or sentence.words[max(0, start - 2) : start] == ["off", "the"]:
        return TermRole.QUOTED
    if cue.kind != "figure":
        return TermRole.REFUSED if touching in ("not", "no") else None
    compares = prior == "is" and (sentence.word(end + 1) == "than" or after in _APART)
    if compares or (prior == "extra" and sentence.word(start - 2) in ("the", "that", "your")):
        return TermRole.FACT  # a gap, as in "That is 10 more than I offered"
    is_hour = prior == "by" and end - start == 1 and after != "to"
    if after in _AFTER_A_CHANGE or after in _APART or (prior in _BEFORE_A_CHANGE and not is_hour):
        is_past = _PAST.search(" ".join(sentence.words[max(0, start - 8) : start]))
        return TermRole.QUOTED if is_past else TermRole.CHANGE
    charge = prior in ("a", "the") and sentence.word(end + 1) in _CHARGES
    if "issue" not in sentence.kinds and (charge or after in _AFTER_A_FACT):
        return TermRole.FACT
    if prior == "to" and before and before.kind == "figure" and not cue.denied:
        return TermRole.OFFER if sentence.kinds & {"offer", "haggle"} else None  # "up 5 to 45"
    if touching == "compare":
        return TermRole.LIMIT if cue.denied else TermRole.FACT
    return None


def _by_clause(sentence: Sentence, number: int, governor: TermRole | None) -> TermRole:
    cue = sentence.cues[number]
    if cue.denied and governor != TermRole.FACT:
        compared = any(c.kind == "compare" for c in sentence.cues[max(0, number - 3) : number])
        return TermRole.LIMIT if compared else TermRole.REFUSED
    if cue.supposed and sentence.cues[0].kind == "else":
        return TermRole.FACT  # "Otherwise I'll sell it to a friend for 40"
    later = dropwhile(lambda each: each.kind != "but", sentence.cues[number : number + _REACH])
    yields = (c.kind in _YIELDING or (c.kind in _OKS and not sentence.word(c.end)) for c in later)
    if governor == TermRole.LIMIT and any(yields):
        return TermRole.FACT  # "I had hoped for 40, but I accept"
    if "limit" in sentence.kinds and "is" in sentence.words[max(0, cue.start - 2) : cue.start]:
        governor = governor or TermRole.LIMIT  # "the most I can justify in this market is 40"
    is_subject = sentence.word(cue.end + 1) == "not" and sentence.word(cue.end) in _AUXILIARIES
    if not (governor is None or governor == TermRole.QUOTED or is_subject):
        return governor
    if cue.asked and "the" in sentence.words[max(0, cue.start - 2) : cue.start]:
        governor = TermRole.QUOTED
    verdict = _verdict(sentence, number)
    if governor == TermRole.QUOTED and verdict != TermRole.REFUSED:
        return governor
    if verdict is not None:
        return verdict
    if cue.supposed and (cue.kind != "figure" or "can" in sentence.words[: cue.start][-6:]):
        return TermRole.OFFER
    assents = any(c.kind in _OKS and cue.start - c.end < 3 for c in sentence.cues[:number][-2:])
    short = len(sentence.words) <= _SHORT and "is" not in sentence.words[cue.end :]
    leads = cue.start <= 1 and "and" in sentence.words[cue.end :][:2]  # "40 and I'll collect it"
    clause = sentence.words[max(0, cue.start - _REACH) : cue.start]
    is_priced = clause[-2:] in (["at", "$"], ["for", "$"], ["to", "$"])
    commits = is_priced and not _COMMITS.isdisjoint(pairwise(clause))
    return TermRole.OFFER if assents or short or leads or commits else TermRole.LOOSE


def _verdict(sentence: Sentence, number: int) -> TermRole | None:
    for cue in sentence.cues[number + 1 : number + _REACH]:
        kind = cue.kind
        gap = cue.start - sentence.cues[number].end
        if kind in ("refuse", "decline", "not", "doubt", "no_deal"):
            return TermRole.REFUSED
        is_apart = gap > 1 or sentence.word(cue.start - 1) == "and"
        if is_apart and sentence.words[cue.start : cue.end] == ["it", "is"]:
            break  # unlike "40 it is"
        own = kind == "offer" and sentence.words[cue.start] in ("my", "our")  # "40 is my offer"
        if own or kind in ("accept", "can_do", "approve", "fair", "proviso", "deal", "if", "limit"):
            return TermRole.OFFER
        if kind in ("fact", "quote"):  # "40 is your offer"
            fits = sentence.words[cue.start] in ("within", "fits")
            return _GOVERNORS[kind] if gap <= 1 and not fits else None
        if kind == "pause" and sentence.word(cue.end) == "take":
            continue  # "40, take it or leave it"
        if kind in JOINTS or kind in ("offer", "suggest", "subject"):
            break
    return None
