"""Where the only issue is a price: which numbers are of its size, and which are something else."""

from zopa.game import Numeric
from zopa.talk.english.words import word_set
from zopa.talk.rules.mentions import Mention
from zopa.talk.rules.offer_book import OfferBook
from zopa.talk.rules.roles import TermRole

_LOWBALL = 0.2  # of the other's offer: the least that a first answer to it is taken to be
_PLUNGE = 0.5  # of the lowest offer that stands: the least that a later one is taken to be
_SMALLEST = 0.02  # of the highest price: the least that a bare number opens with
_OUTRIGHT = word_set("offer propose")
_BEFORE_A_PRICE = word_set("about do take pay offer accept go") | {""}


class Prices:
    def __init__(self, issue: Numeric, table: OfferBook) -> None:
        self._low, self._high, self._step = map(float, (issue.low, issue.high, issue.step))
        self._table = table

    def among(self, mentions: list[Mention], seat: int) -> list[Mention]:
        offers, standing = self._table.last_of, self._standing()
        if self._low > 0:
            least = self._low / 2
        elif standing and self._low == 0:
            least = min(standing) * (_PLUNGE if seat in offers else _LOWBALL)
        else:
            least = 0
        sure = [m.size for m in mentions if m.role == TermRole.OFFER and m.has_unit and m.size]
        if sure and self._low == 0 and not standing:
            least = min(sure) * _LOWBALL
        kept = (self._sized(mention, least, standing) for mention in mentions)
        return [mention for mention in kept if mention]

    def _standing(self) -> list[float]:
        return [self._low + self._step * index for (index,) in self._table.last_of.values()]

    def _sized(self, mention: Mention, least: float, standing: list[float]) -> Mention | None:
        size, role = mention.size, mention.role
        if size is None or role < TermRole.LOOSE:
            return mention
        is_outside = len(standing) > 1 and not min(standing) <= size <= max(standing)
        if role == TermRole.LOOSE and is_outside:
            return mention._replace(issue=None) if mention.has_unit else None
        if not (standing or mention.has_unit or role == TermRole.OFFER):
            least = max(least, self._high * _SMALLEST)
        if 0 <= size < least:
            return _small(mention)
        meant = role == TermRole.OFFER and (mention.has_unit or mention.issue is not None)
        return None if size > self._high and not meant else mention


def _small(mention: Mention) -> Mention | None:
    """ "I can meet you at 5" is no price. "How about 18" may be short for one, and "I'll deliver
    for $20" may add to one."""
    words, start = mention.sentence.words, mention.cue.start
    if mention.role < TermRole.OFFER:
        return None
    if mention.has_unit and not _OUTRIGHT.isdisjoint(words[max(0, start - 3) : start]):
        return mention
    may_count = mention.has_unit or mention.sentence.word(start - 1) in _BEFORE_A_PRICE
    return mention._replace(role=TermRole.CHANGE) if may_count else None
