"""The figures and options in a message, each with the issue that it belongs to."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from zopa.game import DealSpace, Numeric
from zopa.talk.english.cues import JOINTS, Cue, Sentence
from zopa.talk.english.money import MONEY
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.vocabulary import Vocabulary
from zopa.talk.english.words import word_set
from zopa.talk.rules.roles import TermRole, roles

# A bare number before any other word counts that word: "2 bedrooms", "2016 Chevy".
_AFTER_AN_AMOUNT = {""} | word_set(
    """, - : = and or but if for is was would will can it i we you that this then to with as so
    since per a an each cash total flat firm today now right tops max even though because works
    sounds seems ok deal good fair plus including instead in on at the my your they there thank yes
    no not does do how what only just off less more final monthly delivered should might too be"""
)
_BEFORE_A_LABEL = word_set("in since model size number year round version a an the this that which")
_BEFORE_A_LABEL |= word_set("iphone age option no")
_BEFORE_A_REFERENCE = word_set("call text phone order code room apt suite")
_BEFORE_THE_PRICE = word_set("do take pay accept you send to at for with")
_MOVED = frozenset({"from", "by", "of", "up", "down", "just"})  # "from 60 to 50"
_BEFORE_A_SUBJECT = frozenset({"", ",", "of", "at", "that", "think", "believe", "so", "but"})
_NEARBY = 4  # cues between a value and the name of its issue


class Mention(NamedTuple):
    """`issue` is None if several would fit, and `value`, an index, if the issue lacks it."""

    issue: int | None
    value: int | None
    role: TermRole
    sentence: Sentence
    cue: Cue
    size: float | None = None
    has_unit: bool = True


class Mentions:
    def __init__(self, space: DealSpace) -> None:
        self.vocabulary = Vocabulary(space)
        self._numeric = {i: x for i, x in enumerate(space.issues) if isinstance(x, Numeric)}
        self._ranges = {i: (float(x.low), float(x.high)) for i, x in self._numeric.items()}
        self._index = lru_cache(256)(self._exact_index)  # exact arithmetic is slow
        self._single = len(space.issues) == 1

    def of(self, sentence: Sentence) -> Iterator[Mention]:
        for number, role in roles(sentence, self.vocabulary.any_unit):
            is_option = sentence.cues[number].kind != "figure"
            if mention := (self._option if is_option else self._figure)(sentence, number, role):
                yield mention

    def _option(self, sentence: Sentence, number: int, role: TermRole) -> Mention | None:
        cue = sentence.cues[number]
        places = cue.places
        everyday = is_figure(sentence.words[cue.end - 1])
        if len(places) > 1 or (everyday and cue.end - cue.start == 1 and not self._single):
            named = _named_issue(sentence, number, {issue for issue, _ in places})
            places = tuple(place for place in places if place[0] == named)
            if not places and everyday:
                return None
        issue, value = places[0] if len(places) == 1 else (None, None)
        return Mention(issue, value, role, sentence, cue)

    def _figure(self, sentence: Sentence, number: int, role: TermRole) -> Mention | None:
        cue = sentence.cues[number]
        before, after = sentence.word(cue.start - 1), sentence.word(cue.end)
        unit = before if before in MONEY else after if after in self.vocabulary.any_unit else None
        fitting = [i for i, units in self.vocabulary.units.items() if unit in units or not unit]
        if unit in MONEY and not fitting:
            fitting = [i for i, units in self.vocabulary.units.items() if not units]
        value = amount(sentence.words[cue.start])
        if not unit and (value is None or not is_amount(sentence, number)):
            return self._stray(sentence, number, role)
        if not fitting or (role == TermRole.LOOSE and self._describes(sentence, number)):
            return None
        if value is None or _is_in_a_range(sentence, number, self.vocabulary.any_unit):
            size = None if value is None else float(value)
            return Mention(None, None, role, sentence, cue, size, bool(unit))
        is_signed = sentence.word(cue.start - 1 - (before in MONEY)) in ("minus", "negative")
        if is_signed and any(self._ranges[i][0] < 0 for i in fitting):
            value = -value
        issue = self._issue(sentence, number, fitting, float(value))
        index = None if issue is None or role < TermRole.REFUSED else self._index(issue, value)
        return Mention(issue, index, role, sentence, cue, float(value), bool(unit))

    def _describes(self, sentence: Sentence, number: int) -> bool:
        """As in "it has $60 tyres"."""
        cue, units = sentence.cues[number], self.vocabulary.any_unit
        before = sentence.word(cue.start - 1 - (sentence.word(cue.start - 1) in units))
        after = sentence.word(cue.end + (sentence.word(cue.end) in units))
        return self._single and after not in _AFTER_AN_AMOUNT and before not in _BEFORE_A_SUBJECT

    def _stray(self, sentence: Sentence, number: int, role: TermRole) -> Mention | None:
        """ "How about 5 days" is an offer that cannot be read, and "it has 5 drawers" is none."""
        cue = sentence.cues[number]
        if sentence.word(cue.end) == "percent":
            moves = sentence.word(cue.end + 1) in ("off", "less", "more", "discount", "lower")
            return Mention(None, None, TermRole.CHANGE, sentence, cue) if moves else None
        offers = role == TermRole.OFFER and sentence.word(cue.end) in self.vocabulary.option_units
        return Mention(None, None, role, sentence, cue) if offers else None

    def _issue(
        self, sentence: Sentence, number: int, fitting: list[int], size: float
    ) -> int | None:
        named = fitting[0] if len(fitting) == 1 else _named_issue(sentence, number, set(fitting))
        within = [i for i in fitting if self._ranges[i][0] <= size <= self._ranges[i][1]]
        return within[0] if named is None and len(within) == 1 else named

    def _exact_index(self, issue: int, value: Decimal) -> int | None:
        numeric = self._numeric[issue]
        position, rest = divmod(numeric.position(Fraction(value)), 1)
        return position if not rest and 0 <= position < numeric.size else None


def is_amount(sentence: Sentence, number: int) -> bool:
    """Whether a bare figure may be a price, and is no count, label or reference."""
    cue = sentence.cues[number]
    before, after = sentence.word(cue.start - 1), sentence.word(cue.end)
    touches = any(each.start == cue.end for each in sentence.cues[number + 1 : number + 2])
    pairs = pairwise((before, sentence.words[cue.start], after))
    telephone = any(a.isdigit() and b.isdigit() and (len(a), len(b)) == (3, 4) for a, b in pairs)
    counts = (after, sentence.word(cue.end + 1)) == ("for", "$")  # "3 for $50"
    if before in _BEFORE_A_REFERENCE or telephone or counts:
        return False
    bought = before == "the" and sentence.word(cue.start - 2) in _BEFORE_THE_PRICE
    labels = before in _BEFORE_A_LABEL and not bought
    return (after in _AFTER_AN_AMOUNT or touches) and not labels


def _named_issue(sentence: Sentence, number: int, fitting: set[int]) -> int | None:
    """The issue whose name stands with this value: "salary of 50", or "50 in salary"."""
    cues, cue = sentence.cues, sentence.cues[number]
    nearest: list[tuple[int, int]] = []
    before, after = cues[max(0, number - _NEARBY) : number], cues[number + 1 : number + _NEARBY]
    for side in (before[::-1], after):
        for other in side:
            between = sentence.words[min(other.end, cue.end) : max(other.start, cue.start)][:8]
            parts = other.kind in JOINTS and sentence.words[other.start] != ":"
            if parts or other.kind in ("figure", "option") or "and" in between:
                break
            if other.kind == "issue" and other.places[0][0] in fitting:
                gap = [word for word in between if word not in ("$", ":", "=", "of")]
                nearest.append((len(gap), other.places[0][0]))
                break
    return min(nearest, key=lambda found: found[0])[1] if nearest else None


def _is_in_a_range(sentence: Sentence, number: int, units: frozenset[str]) -> bool:
    """ "50 to 60", "between 50 and 60" and "1 200" are no single figure; "from 60 to 50" is."""
    nearby = sentence.cues[max(0, number - 2) : number + 3]
    for first, second in pairwise(cue for cue in nearby if cue.kind == "figure"):
        if sentence.cues[number] not in (first, second) or second.start - first.end > 3:
            continue
        link = [word for word in sentence.words[first.end : second.start] if word not in units]
        lead = sentence.word(first.start - 1 - (sentence.word(first.start - 1) in units))
        grouped = first.end == second.start and len(sentence.words[second.start]) == 3
        if grouped or lead == "between" or (link in (["-"], ["to"]) and lead not in _MOVED):
            return True
    return False
