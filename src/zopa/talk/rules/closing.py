"""Whether a sentence is closing talk, which leaves a deal standing.

A word that closing talk does not have leaves the outcome unknown, unless its own message confirms
the deal.
"""

from collections.abc import Container, Set
from decimal import Decimal
from enum import IntEnum

from zopa.talk.english import closing_words as english
from zopa.talk.english.cues import Sentence
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.words import word_set
from zopa.talk.rules.stance import ASSENTS, TAKING, Assent, stance_of

_CLOSING_CUES = frozenset({"accept", "can_do", "approve", "yes", "close", "farewell", "praise"})
_COMMITTING = frozenset({"offer", "suggest", "accept", "accept_verb", "can_do"})
_BEFORE_A_THING = word_set("the your this these new")
_NO_THINGS = word_set("number other old")
_BEFORE_A_SUBJECT = word_set(", - : and so just well the my our a an your")
_AFTER_A_PRICE = word_set(
    ", - : and to for so because just since as with that but it is then now today right per a at if"
)
_HEDGES = word_set("maybe perhaps might noted")


class Confirmation(IntEnum):
    """How far a message confirms a deal. The further, the more it may say besides."""

    NONE = 0  # "Sounds good": only the words of closing talk
    FIRM = 1  # "I'll take it": also plain statements
    FINAL = 2  # "I'll pay the $900", "Send the contract": all but conditions and open matters


def confirmation_in(sentences: list[Sentence], agreed: Container[Decimal]) -> Confirmation:
    firmest = Confirmation.NONE
    for sentence in sentences:
        words = sentence.words
        takes = stance_of([sentence]).assent == Assent.ACCEPT and not TAKING.isdisjoint(words)
        verbs = (cue for cue in sentence.cues if cue.kind in _COMMITTING and not cue.denied)
        commits = takes or any(words[cue.start] in ("i", "we", "let") for cue in verbs)
        priced = bool(_ends_of_prices(sentence, agreed))
        if english.hands_over(words) or (commits and priced):
            return Confirmation.FINAL
        if takes or (priced and "praise" in sentence.kinds):
            firmest = Confirmation.FIRM
    return firmest


def opens_warmly(sentences: list[Sentence]) -> bool:
    """As with "Great!". Bad news rather opens with "OK", "Thanks" or "Hi"."""
    assent = stance_of(sentences[:1]).assent
    praises = assent == Assent.YES and "praise" in sentences[0].kinds
    return assent > Assent.YES or (praises and "fine" not in sentences[0].words)


def plain(words: list[str], names: Set[str]) -> str:
    """The words, less harmless idioms. Each of the `names` becomes "it"."""
    said = ("it" if word in names and word not in english.CLOSING else word for word in words)
    return english.IDIOMS.sub("ok", " ".join(said))


def is_a_clean_yes(
    sentence: Sentence,
    names: Set[str],
    allowed: Confirmation,
    agreed: Container[Decimal],
    is_answered: bool,
) -> bool:
    """Only what follows the yes counts, so "It's steep, but I accept" is one."""
    words, prices = sentence.words, _ends_of_prices(sentence, agreed)
    end = max(
        prices + [cue.end for cue in sentence.cues if cue.kind in ASSENTS], default=len(words)
    )
    rest = plain(["ok", *words[end:]], names)
    is_unmeant = {"says", "said", "told"} & set(words[:end]) or english.PENDING.search(
        " ".join(words)
    )
    if is_unmeant or _HEDGES.intersection(words[end:]) or ("but" in words[end:] and sentence.asks):
        return False
    is_qualified = end in prices and not _AFTER_A_PRICE.issuperset(rest.split()[1:2])
    allowed = Confirmation.NONE if is_qualified else max(allowed, Confirmation.FIRM)
    return _is_harmless(sentence, rest, allowed, is_answered)  # and not "$900 in store credit"


def is_closing(
    sentence: Sentence,
    names: Set[str],
    allowed: Confirmation = Confirmation.NONE,
    is_answered: bool = False,
) -> bool:
    """Where its message `is_answered`, that meets a condition such as "if you come today"."""
    stance = stance_of([sentence])
    allowed = max(allowed, Confirmation(stance.assent > Assent.NONE))
    haggles = stance.asks and (stance.haggles or "price" in sentence.words)
    return not haggles and _is_harmless(
        sentence, plain(sentence.words, names), allowed, is_answered
    )


def _is_harmless(sentence: Sentence, words: str, allowed: Confirmation, is_answered: bool) -> bool:
    words = english.WARNING.sub("", words) if allowed else words
    words = words.replace("but you have to", "if you") if is_answered else words
    stance, doubts = stance_of([sentence]), (english.PENDING, english.TAKEN_BACK, english.CHARGES)
    if stance.stalls or stance.retracts or any(each.search(words) for each in doubts):
        return False
    cues = (cue for cue in sentence.cues if cue.kind in _CLOSING_CUES and not cue.denied)
    known = english.CLOSING.union(*(sentence.words[cue.start : cue.end] for cue in cues))
    unconditional = english.OWN_CONDITION.sub("", words)
    said = unconditional.split()
    if all(
        word in known
        or (is_figure(word) and word != "1")
        or (before in _BEFORE_A_THING and word not in _NO_THINGS)
        for before, word in zip(["", *said], said, strict=False)
    ):
        return True
    if not allowed or english.CONDITION.search(unconditional if is_answered else words):
        return False
    subject = next((word for word in said if word not in _BEFORE_A_SUBJECT), "it")
    return allowed == Confirmation.FINAL or (subject in known and english.TURNS.isdisjoint(said))


def _ends_of_prices(sentence: Sentence, agreed: Container[Decimal]) -> list[int]:
    figures = (cue for cue in sentence.cues if cue.kind == "figure")
    return [cue.end for cue in figures if amount(sentence.words[cue.start]) in agreed]
