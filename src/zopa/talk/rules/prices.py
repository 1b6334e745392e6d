"""Where the only issue is a price: which numbers are of its size, and which are something else."""

from zopa.game import Numeric
from zopa.talk.english.words import word_set
from zopa.talk.rules.dialogue import OfferBook
from zopa.talk.rules.mentions import Mention
from zopa.talk.rules.roles import TermRole

_LOWBALL = 0.2  # of the other's offer: the least that a first answer to it is taken to be
_PLUNGE = 0.5  # of the lowest offer that stands: the least that a later one is taken to be
_SMALLEST = 0.02  # of the highest price: the least that a bare number opens with
_BEFORE_A_PRICE = word_set("about do take pay offer accept go") | {""}


class Prices:
    def __init__(self, issue: Numeric, table: OfferBook) -> None:
        self._low, self._high, self._step = map(float, (issue.low, issue.high, issue.step))
        self._table = table

    def among(self, mentions: list[Mention], seat: int) -> list[Mention]:
        offers = self._table.last_of
        standing = [self._low + self._step * index for (index,) in offers.values()]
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

    def _sized(self, mention: Mention, least: float, standing: list[float]) -> Mention | None:
        size, role = mention.size, mention.role
        if size is None or role < TermRole.LOOSE:
            return mention
        is_outside = len(standing) > 1 and not min(standing) <= size <= max(standing)
        if role == TermRole.LOOSE and is_outside:
            return mention._replace(issue=None) if mention.has_unit else None
        if not (standing or mention.has_unit or role == TermRole.OFFER):
            least = max(least, self._high * _SMALLEST)
        outright = mention.has_unit and "offer" in mention.sentence.words[: mention.cue.start][-3:]
        if (
            0 <= size < least and not outright
        ):  # "Meet at 5" is no price, and "How about 18" may be short for one
            before = mention.sentence.word(mention.cue.start - 1)
            may_count = role == TermRole.OFFER and (mention.has_unit or before in _BEFORE_A_PRICE)
            return mention._replace(role=TermRole.CHANGE) if may_count else None
        meant = role == TermRole.OFFER and (mention.has_unit or mention.issue is not None)
        return None if size > self._high and not meant else mention
