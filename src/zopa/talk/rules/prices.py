"""Where the only issue is a price: which numbers are of its size, and which are something else."""

from zopa.game import Numeric
from zopa.talk.english.words import word_set
from zopa.talk.rules.dialogue import Dialogue
from zopa.talk.rules.mentions import Mention
from zopa.talk.rules.roles import TermRole

_LOWBALL = 0.2  # of the other's offer: the least that a first answer to it is taken to be
_PLUNGE = 0.5  # of the lowest offer that stands: the least that a later one is taken to be
_FEW = 10
_LOWER = word_set("off less knock lower cheaper discount minus down")
_BEFORE_A_PRICE = word_set("about do take pay offer accept go") | {""}


class Prices:
    def __init__(self, issue: Numeric, talk: Dialogue) -> None:
        self._low, self._high, self._step = map(float, (issue.low, issue.high, issue.step))
        self._talk = talk

    def among(self, mentions: list[Mention], seat: int) -> list[Mention]:
        offers = self._talk.last_of
        standing = [self._low + self._step * index for (index,) in offers.values()]
        sure = [m.size for m in mentions if m.role == TermRole.OFFER and m.has_unit and m.size]
        share = _PLUNGE if seat in offers else _LOWBALL
        least = max(0, self._low / 2) if self._low else min(standing or sure, default=0) * share
        kept = (self._sized(mention, least, standing) for mention in mentions)
        return [mention for mention in kept if mention]

    def _sized(self, mention: Mention, least: float, standing: list[float]) -> Mention | None:
        size, role = mention.size, mention.role
        is_gap = size == max(standing, default=0) - min(standing, default=0)
        if is_gap and role == TermRole.CHANGE and _LOWER.isdisjoint(mention.sentence.words):
            return None  # "I'll find another 50"
        if size == 1 and not mention.has_unit and self._high > _FEW:  # "I may buy a new one"
            return None
        if size is None or role < TermRole.LOOSE:
            return mention
        is_outside = len(standing) > 1 and not min(standing) <= size <= max(standing)
        if role == TermRole.LOOSE and is_outside:
            return mention._replace(issue=None) if mention.has_unit and size >= least else None
        outright = mention.has_unit and "offer" in mention.sentence.words[: mention.cue.start][-3:]
        if 0 <= size < least and not outright:  # "Meet at 5", or "How about 18" for 1,800
            before = mention.sentence.word(mention.cue.start - 1)
            may_count = role == TermRole.OFFER and (mention.has_unit or before in _BEFORE_A_PRICE)
            return mention._replace(role=TermRole.CHANGE) if may_count and not is_gap else None
        meant = role == TermRole.OFFER and (mention.has_unit or mention.issue is not None)
        soars = not mention.has_unit and size > 4 * max(standing, default=size)  # a mileage
        return None if soars or (size > self._high and not meant) else mention
